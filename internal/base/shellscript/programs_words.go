package shellscript

import (
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// programFolder matches a path that leads to installed programs.
var programFolder = sync.OnceValue(
	func() *regexp.Regexp { return regexp.MustCompile(`(^|/)(\.?bin|node_modules|\.?venv)(/|$)`) },
)

// test decides a test of one operand. inner is the status of a command substitution in it.
func (f *finder) test(args []string, inner status) (result status) {
	switch {
	case len(args) > 1 && args[0] == "!":
		result = f.test(args[1:], inner)
		result.ok = !result.ok
	case inner.known && len(args) <= 2:
		result = inner
		result.ok = inner.ok != (len(args) == 2 && args[0] == "-z")
	case len(args) != 2:
	case args[1] == "":
		result.searches = args[0] == "-x" || args[0] == "-f"
	case args[0] == "-x",
		slices.Contains([]string{"-f", "-e", "-d", "-r", "-s"}, args[0]) && programFolder().MatchString(args[1]):
		result = f.seek(args[1], f.absolute(args[1]))
	}
	return result
}

// bracket evaluates a test in the [[ ]] form.
func (f *finder) bracket(expression syntax.TestExpr) status {
	var args []string
	for {
		switch e := expression.(type) {
		case *syntax.UnaryTest:
			args, expression = append(args, e.Op.String()), e.X
		case *syntax.Word:
			value, inner := f.word(e)
			f.name(value)
			return f.test(append(args, value), inner)
		default:
			return status{}
		}
	}
}

// seek decides whether a program is at one of the paths. Finding it counts as work, since it ends a search.
func (f *finder) seek(name string, paths ...string) status {
	f.Sought, f.Named = append(f.Sought, paths...), append(f.Named, paths...)
	if f.Exists == nil || len(paths) == 0 {
		return status{}
	}
	for _, path := range paths {
		if exists, known := f.Exists(path); !known {
			return status{}
		} else if exists {
			f.work++
			return status{known: true, ok: true}
		}
	}
	return status{known: true, missing: []string{name}}
}

// places returns where a shell would look for a program.
func (f *finder) places(program string) (paths []string) {
	switch {
	case program == "":
		return nil
	case strings.Contains(program, "/"):
		return []string{f.absolute(program)}
	}
	for _, dir := range filepath.SplitList(f.vars["PATH"]) {
		paths = append(paths, f.absolute(filepath.Join(dir, program)))
	}
	return paths
}

func (f *finder) name(word string) {
	if _, value, isOption := strings.Cut(word, "="); isOption {
		word = value
	}
	if word != "" {
		f.Named = append(f.Named, f.absolute(word))
	}
}

func (f *finder) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(f.Dir, path)
}

func (f *finder) variable(name string) string {
	if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(f.args) {
		return f.args[i]
	} else if name == "PWD" {
		return f.Dir
	}
	return f.vars[name]
}

var errUnknownValue = errors.New("the value is only known when the script runs")

// maxValue bounds a variable that a script doubles over and over.
const maxValue = 32 << 10

// word returns a word's value, or "" if that is unknown, and the status of a command substitution in it.
func (f *finder) word(word *syntax.Word) (value string, inner status) {
	value, err := expand.Literal(&expand.Config{
		Env: expand.FuncEnviron(f.variable), NoUnset: true,
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", errUnknownValue },
		CmdSubst: func(out io.Writer, substitution *syntax.CmdSubst) error {
			text := f.pathOutput(substitution.Stmts)
			if text == "" {
				inner = f.enter(substitution.Stmts, f.args)
				return errUnknownValue
			}
			_, err := io.WriteString(out, text)
			return err
		},
	}, word)
	if err != nil || len(value) > maxValue {
		return "", inner
	}
	return value, inner
}

// pathOutput returns what the commands print by which scripts find their files, or "".
func (f *finder) pathOutput(stmts []*syntax.Stmt) string {
	if len(stmts) != 1 {
		return ""
	}
	call, ok := stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return ""
	}
	name, last := call.Args[0].Lit(), call.Args[len(call.Args)-1]
	switch name {
	case "pwd":
		return f.Dir
	case "git":
		if last.Lit() == "--show-toplevel" {
			return f.top
		}
	case "dirname", "basename":
		if path, _ := f.word(last); path != "" && name == "dirname" {
			return filepath.Dir(path)
		} else if path != "" {
			return filepath.Base(path)
		}
	}
	return ""
}
