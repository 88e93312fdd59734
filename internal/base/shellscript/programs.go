package shellscript

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// A Site is where a command would run.
type Site struct {
	Dir, Home string
	Path      string // the value of PATH
	// Read returns the text of a script that is worth following, or "".
	Read func(path string) string
	// Exists reports whether a file is there, and whether that is known. Nil knows nothing.
	Exists func(path string) (exists, known bool)
}

// Programs is what a command, and the scripts that it starts, say about the programs that they need.
type Programs struct {
	// Named holds each argument and assigned value as an absolute path, and each place where a program is sought.
	Named []string
	// Started holds the places of the programs and scripts that are run. A file that is only sourced is not one.
	Started []string
	// Sought holds the paths that Site.Exists was, or would have been, asked about.
	Sought []string
	// Lost names the programs that the command looks for, does not find, and then does nothing in place of.
	Lost []string
}

// FindPrograms reads a command without running it. It follows both ways of a
// condition that it cannot decide, and passes over what it cannot parse.
func FindPrograms(command string, site Site) Programs {
	f := &finder{Site: site, top: site.Dir, functions: map[string]*syntax.Stmt{}}
	f.vars = map[string]string{"HOME": site.Home, "PATH": site.Path}
	f.script(command, nil)
	for _, list := range []*[]string{&f.Named, &f.Started, &f.Sought, &f.Lost} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return f.Programs
}

// The bounds on a script that calls itself, or is very long.
const (
	maxCallDepth  = 8
	maxStatements = 20_000
)

type finder struct {
	Site
	Programs
	top               string
	vars              map[string]string
	args              []string // $0, $1 and so on
	functions         map[string]*syntax.Stmt
	depth, statements int
	work              int  // counts the commands that do more than print or leave
	left              bool // the script or function has certainly ended
}

// A status is what is known of a command's exit status.
type status struct {
	known, ok bool
	searches  bool     // it looks for a program, and may have found it
	missing   []string // the programs whose absence decided it, with no work done since
}

func (f *finder) script(text string, args []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err == nil {
		f.settle(f.enter(file.Stmts, args))
	}
}

// enter reads the body of a script or a function.
func (f *finder) enter(body []*syntax.Stmt, args []string) status {
	if f.depth == maxCallDepth {
		return status{}
	}
	outer := f.args
	f.args, f.depth = args, f.depth+1
	last := f.list(body)
	f.args = outer
	f.depth--
	f.left = false
	return last
}

func (f *finder) settle(s status) { f.Lost = append(f.Lost, s.missing...) }

func (f *finder) list(stmts []*syntax.Stmt) (last status) {
	for _, stmt := range stmts {
		f.statements++
		if f.left || f.statements > maxStatements {
			break
		}
		f.settle(last)
		last = f.statement(stmt)
		last.ok = last.ok != stmt.Negated
	}
	return last
}

// maybe reads statements that may not run.
func (f *finder) maybe(stmts ...*syntax.Stmt) {
	left := f.left
	f.settle(f.list(stmts))
	f.left = left
}

// after reads the statements that a decided condition leads to. Work among them
// is a fallback for whatever the condition missed.
func (f *finder) after(condition status, stmts ...*syntax.Stmt) status {
	before := f.work
	result := f.list(stmts)
	if f.work == before {
		result.missing = slices.Concat(condition.missing, result.missing)
	}
	return result
}

func (f *finder) statement(stmt *syntax.Stmt) status {
	switch command := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		return f.call(command, slices.ContainsFunc(stmt.Redirs, hidesErrors))
	case *syntax.BinaryCmd:
		return f.binary(command)
	case *syntax.IfClause:
		return f.branch(command)
	case *syntax.Block:
		return f.list(command.Stmts)
	case *syntax.Subshell:
		return f.enter(command.Stmts, f.args)
	case *syntax.TestClause:
		return f.bracket(command.X)
	case *syntax.DeclClause:
		return f.assign(command.Args)
	case *syntax.FuncDecl:
		if command.Name != nil {
			f.functions[command.Name.Value] = command.Body
		}
	case *syntax.WhileClause:
		f.maybe(slices.Concat(command.Cond, command.Do)...)
	case *syntax.CaseClause:
		for _, item := range command.Items {
			f.maybe(item.Stmts...)
		}
	case *syntax.ForClause:
		if loop, ok := command.Loop.(*syntax.WordIter); ok {
			for _, item := range loop.Items {
				f.vars[loop.Name.Value], _ = f.word(item)
				f.maybe(command.Do...)
			}
		}
	}
	return status{}
}

func hidesErrors(r *syntax.Redirect) bool {
	return r.Op == syntax.RdrAll || r.N != nil && r.N.Value == "2"
}

func (f *finder) binary(command *syntax.BinaryCmd) status {
	first := f.list([]*syntax.Stmt{command.X})
	switch {
	case !first.known, command.Op != syntax.AndStmt && command.Op != syntax.OrStmt:
		f.settle(first)
		f.maybe(command.Y)
		return status{}
	case first.ok == (command.Op == syntax.OrStmt):
		return first
	}
	return f.after(first, command.Y)
}

func (f *finder) branch(clause *syntax.IfClause) status {
	if len(clause.Cond) == 0 { // else
		return f.list(clause.Then)
	}
	var otherwise []*syntax.Stmt
	if clause.Else != nil {
		otherwise = []*syntax.Stmt{{Cmd: clause.Else}}
	}
	switch condition := f.list(clause.Cond); {
	case !condition.known:
		f.settle(condition)
		f.maybe(clause.Then...)
		before := len(f.Lost)
		f.maybe(otherwise...)
		if condition.searches && clause.Else != nil && len(clause.Else.Cond) > 0 {
			f.Lost = f.Lost[:before] // the further places may never be needed
		}
		return status{}
	case condition.ok:
		return f.after(condition, clause.Then...)
	default:
		return f.after(condition, otherwise...)
	}
}

func (f *finder) assign(assignments []*syntax.Assign) (result status) {
	for _, a := range assignments {
		if a.Name == nil || a.Value == nil {
			continue
		}
		var value string
		value, result = f.word(a.Value)
		if value != "" || a.Name.Value != "PATH" {
			f.vars[a.Name.Value] = value
		}
		f.name(value)
		// Any value but a mere switch may be another program to use.
		if !result.known && !slices.Contains([]string{"0", "1", "true", "false", "yes", "no"}, value) {
			f.work++
		}
	}
	return result
}

func (f *finder) call(call *syntax.CallExpr, quiet bool) status {
	result := f.assign(call.Assigns)
	args := make([]string, len(call.Args))
	for i, word := range call.Args {
		var inner status
		args[i], inner = f.word(word)
		if inner.known {
			result = inner
		}
		f.name(args[i])
	}
	for len(args) > 1 && (args[0] == "exec" || filepath.Base(args[0]) == "env" || strings.Contains(args[0], "=")) {
		if args[0] == "exec" {
			defer func() { f.left = true }()
		}
		args = args[1:]
	}
	if len(args) == 0 {
		return result
	}
	switch name, last := args[0], args[len(args)-1]; {
	case f.functions[name] != nil:
		return f.enter([]*syntax.Stmt{f.functions[name]}, append([]string{f.variable("0")}, args[1:]...))
	case name == "which",
		name == "type",
		name == "hash",
		name == "command" && len(args) > 2 && strings.EqualFold(args[1], "-v"):
		if len(args) == 1 || strings.HasPrefix(last, "-") {
			return status{}
		}
		return f.seek(last, f.places(last)...)
	case name == "[" && len(args) > 1:
		return f.test(args[1:len(args)-1], result)
	case name == "test":
		return f.test(args[1:], result)
	case name == "exit", name == "return":
		f.left = true
		return status{known: last == "0" || last == "1", ok: last == "0"}
	case name == "cd":
		if last != "" {
			f.Dir = f.absolute(last)
		}
	case name == "cat" && (len(args) == 1 || last == "-"):
	case slices.Contains([]string{"echo", "printf", ":", "true", "false", "set", "continue", "break"}, name):
	default:
		return f.start(args, quiet)
	}
	return status{}
}

var otherBuiltins = strings.Fields(
	`. source alias builtin command enable eval exec getopts kill let mapfile popd pushd pwd
	read readarray shift shopt trap ulimit umask unalias unset wait`,
)

// start reads a command that starts a program or a script.
func (f *finder) start(args []string, quiet bool) status {
	name := args[0]
	builtin := slices.Contains(otherBuiltins, name)
	f.Named, f.Started = append(f.Named, f.places(name)...), append(f.Started, f.places(name)...)
	if quiet && !builtin { // otherwise the shell will say that it is missing
		if found := f.seek(name, f.places(name)...); found.known && !found.ok {
			return found
		}
	}
	f.work++
	if name != "." && name != "source" && !isShellName(filepath.Base(name)) {
		interpreter := strings.TrimRight(filepath.Base(name), "0123456789.")
		if slices.Contains([]string{"python", "node", "ruby", "perl"}, interpreter) && len(args) > 1 && args[1] != "" {
			f.Started = append(f.Started, f.absolute(args[1]))
			f.follow([]string{f.absolute(args[1])}, args[2:], false)
		}
		f.follow(f.places(name), args[1:], false)
		return status{searches: quiet}
	}
	operand := 1 + slices.IndexFunc(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	switch {
	case operand == 0 || args[operand] == "":
	case operand > 1 && strings.HasSuffix(args[operand-1], "c"):
		f.script(args[operand], args[operand+1:])
	case builtin:
		f.script(f.Read(f.absolute(args[operand])), f.args)
	default:
		f.Started = append(f.Started, f.absolute(args[operand]))
		f.follow([]string{f.absolute(args[operand])}, args[operand+1:], true)
	}
	return status{}
}

func isShellName(name string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "ksh", "zsh"}, name)
}

// whichCall is how scripts in other languages look for a program.
var whichCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bwhich\(\s*["']([\w.+-]+)["']`) })

// follow reads the first of the paths that is a script.
func (f *finder) follow(paths, args []string, byShell bool) {
	for _, path := range paths {
		text := f.Read(path)
		if text == "" {
			continue
		}
		line, _, _ := strings.Cut(text, "\n")
		if byShell || !strings.HasPrefix(line, "#!") && filepath.Ext(path) == "" ||
			slices.ContainsFunc(strings.Fields(line), func(word string) bool {
				return isShellName(filepath.Base(word))
			}) {
			f.script(text, append([]string{path}, args...))
			return
		}
		for _, match := range whichCall().FindAllStringSubmatch(text, -1) {
			f.settle(f.seek(match[1], f.places(match[1])...))
		}
		return
	}
}
