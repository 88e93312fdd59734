package toolchain

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/base/shellscript"
)

// This file rewrites a script that waits for changes, or that tests only the
// changed files, into one that runs every test once.

// followedScripts bounds the scripts that one rewrite enters, which also ends cycles.
const followedScripts = 50

var (
	// launcher matches the words that may stand before a program's name.
	launcher  = lazyregexp.New(`^(npx|bunx|pnpx|exec|env|cross-env|dotenv|nyc|c8|\w+=.*|-.*)$`)
	watchFlag = lazyregexp.New(`^--watch(All|-all|-path|-preserve-output)?(=.*)?$`)
	turnedOff = lazyregexp.New(`=(false|0)$`)
	jestFlags = []string{"-o", "--onlyChanged", "--only-changed", "--lastCommit", "-f", "--onlyFailures"}
	// ownFlags are the flags with no value, besides --watch, that make a program wait or leave out tests.
	ownFlags = map[string][]string{
		"jest":          append([]string{"--changedFilesWithAncestor"}, jestFlags...),
		"react-scripts": jestFlags,
		"vitest":        {"-w", "--ui", "--standalone"},
		"mocha":         {"-w"},
		"_mocha":        {"-w"},
		"ts-mocha":      {"-w"},
		"ava":           {"-w"},
		"tap":           {"-w"},
		"tsc":           {"-w"},
		"vue-tsc":       {"-w"},
		"karma":         {"--auto-watch", "--no-single-run", "--single-run=false"},
		"playwright":    {"--ui"},
	}
	// valueFlags do the same, and may have a value in the next word.
	valueFlags = []string{"--watch-path", "--changedSince", "--changed", "--only-changed"}
	// nodemonValueFlags are nodemon's own flags that take a value.
	nodemonValueFlags = []string{"-w", "--watch", "-e", "--ext", "-i", "--ignore", "-d", "--delay", "--config"}
	nodemonFlags      = []string{"-q", "--quiet", "-V", "--verbose", "-L", "--legacy-watch", "-I", "--no-stdin", "--"}
)

// Watches reports whether a script would wait for changes, or test only the files that changed.
func Watches(script string) bool { return oneShot(script, nodePackage{}) != script }

// oneShot returns the form of script that runs everything once. That is script
// itself if nothing in it needs to change, or if it cannot be understood.
func oneShot(script string, p nodePackage) string {
	r := rewrite{nodePackage: p, left: followedScripts}
	once := r.script(script)
	if _, parses := shellscript.Commands(once); !parses || r.left <= 0 || safetext.Check(once) != nil {
		return script
	}
	return once
}

type rewrite struct {
	nodePackage
	left int
}

func (r *rewrite) script(text string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if r.left--; err != nil || r.left <= 0 {
		return text
	}
	var out strings.Builder
	var copied uint
	for node := range syntax.Preorder(file) {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall || len(call.Args) == 0 || call.Pos().Offset() < copied {
			continue
		}
		// The words keep their quotes, so that the shell reads the result as it would have read the script.
		var words []string
		for _, word := range call.Args {
			words = append(words, text[word.Pos().Offset():word.End().Offset()])
		}
		once, whole := r.command(slices.Clone(words))
		if slices.Equal(once, words) {
			continue
		}
		replacement := strings.Join(once, " ")
		if whole {
			replacement = exported(text[call.Pos().Offset():call.Args[0].Pos().Offset()], replacement)
		} else {
			replacement = text[call.Pos().Offset():call.Args[0].Pos().Offset()] + replacement
		}
		out.WriteString(text[copied:call.Pos().Offset()] + replacement)
		copied = call.End().Offset()
	}
	return out.String() + text[copied:]
}

// command rewrites the words of a simple command. If whole is true, the result is one word that holds a script.
func (r *rewrite) command(words []string) (once []string, whole bool) {
	start := programIndex(words)
	if start < 0 {
		return words, false
	}
	program, args := programName(words[start]), words[start+1:]
	if inner, replaced := r.unwrap(program, args); replaced {
		if grouped(inner) == inner && !strings.Contains(inner, "&&") && !strings.Contains(inner, "=") {
			return append(words[:start:start], inner), false
		}
		assignments := slices.DeleteFunc(words[:start:start], func(word string) bool {
			return word[0] == '-' || !strings.Contains(word, "=")
		})
		return []string{exported(strings.Join(assignments, " "), inner)}, true
	}
	return slices.Concat(words[:start+1], singleRunArgs(program, args)), false
}

// programIndex finds the program among the words, behind whatever only starts it.
func programIndex(words []string) int {
	for i, word := range words {
		next := ""
		if i+1 < len(words) {
			next = programName(words[i+1])
		}
		startsProgram := (word == "node" || slices.Contains(nodeManagers, word)) &&
			(next == "exec" || slices.ContainsFunc(words[i+1:], isTestRunner) && next != "run")
		if !launcher().MatchString(word) && !startsProgram {
			return i
		}
	}
	return -1
}

func isTestRunner(word string) bool { return ownFlags[programName(word)] != nil }

func programName(word string) string {
	name := path.Base(unquoted(word))
	return strings.TrimSuffix(name, path.Ext(name))
}

// singleRunArgs returns the arguments with which a program runs everything once.
func singleRunArgs(program string, args []string) (kept []string) {
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		next := ""
		if i+1 < len(args) && args[i+1][0] != '-' {
			next = args[i+1]
		}
		switch {
		case slices.Contains(ownFlags[program], args[i]):
		case turnedOff().MatchString(args[i]), next == "false":
			kept = append(kept, args[i])
		case slices.Contains(valueFlags, name) && (ownFlags[program] != nil || name == "--watch-path"):
			if !hasValue && next != "" {
				i++
			}
		case watchFlag().MatchString(args[i]):
			if next == "true" {
				i++
			}
		default:
			kept = append(kept, args[i])
		}
	}
	return singleRunMode(program, kept)
}

// singleRunMode handles the programs that watch by a subcommand, or unless they are told not to.
// Vitest and react-scripts need nothing by default, because checks have CI=true.
func singleRunMode(program string, args []string) []string {
	if len(args) == 0 {
		return args
	}
	mentions := func(flags ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool {
			name, _, _ := strings.Cut(arg, "=")
			return slices.Contains(flags, name)
		})
	}
	switch program + " " + args[0] {
	case "vitest watch", "vitest dev", "cypress open":
		return append([]string{"run"}, args[1:]...)
	case "tsx watch":
		return args[1:]
	case "ng test":
		if !mentions("--watch", "--no-watch") {
			return append(args, "--watch=false")
		}
	case "karma start":
		if !mentions("--single-run", "--singleRun") {
			return append(args, "--single-run")
		}
	}
	return args
}

// unwrap returns the script that replaces a program which runs other commands, if one must.
func (r *rewrite) unwrap(program string, args []string) (script string, replaced bool) {
	switch program {
	case "nodemon":
		return r.script(nodemonCommand(args)), true
	case "onchange":
		if i := slices.Index(args, "--"); i >= 0 && i+1 < len(args) {
			return r.script(strings.Join(args[i+1:], " ")), true
		}
	case "chokidar":
		i := slices.IndexFunc(args, func(arg string) bool { return arg == "-c" || arg == "--command" })
		if i >= 0 && i+1 < len(args) {
			return r.script(unquoted(args[i+1])), true
		}
	case "concurrently", "run-s", "run-p", "npm-run-all":
		return r.inSequence(program, args)
	case "npm", "pnpm", "yarn", "bun":
		return r.namedScript(program, args)
	}
	return "", false
}

// namedScript puts the text of a script that watches in place of the command that runs it.
func (r *rewrite) namedScript(manager string, args []string) (script string, replaced bool) {
	if len(args) > 0 && (args[0] == "run" || args[0] == "run-script") {
		args = args[1:]
	} else if manager == "bun" && len(args) > 0 && args[0] == "test" {
		return "", false
	}
	for len(args) > 0 && (args[0] == "-s" || args[0] == "--silent") {
		args = args[1:]
	}
	if len(args) == 0 || r.scripts[unquoted(args[0])] == "" {
		return "", false
	}
	name, passed := unquoted(args[0]), args[1:]
	if len(passed) > 0 && passed[0] == "--" {
		passed = passed[1:]
	} else if manager == "npm" && len(passed) > 0 {
		return "", false // These are npm's own flags, and may choose another package.
	}
	text := strings.Join(append([]string{r.scripts[name]}, passed...), " ")
	once := r.script(text)
	return r.withHooks(name, once), once != text
}

// inSequence runs one after another the commands that a script starts together, if any of them watches.
func (r *rewrite) inSequence(program string, args []string) (script string, replaced bool) {
	var steps []string
	for i := 0; i < len(args); i++ {
		step := unquoted(args[i])
		if program == "concurrently" &&
			slices.Contains([]string{"-n", "--names", "-c", "-p", "-s", "--success"}, step) {
			i++
		}
		if strings.HasPrefix(step, "-") {
			continue
		}
		name, isScript := strings.CutPrefix(step, r.manager+":")
		commands := []string{step}
		if isScript || program != "concurrently" {
			if commands = r.runMatching(name); len(commands) == 0 {
				return "", false
			}
		}
		for _, command := range commands {
			once := r.script(command)
			steps, replaced = append(steps, grouped(once)), replaced || once != command
		}
	}
	return strings.Join(steps, " && "), replaced
}

// runMatching returns the commands that run the scripts whose names match a pattern, such as test:*.
func (r *rewrite) runMatching(pattern string) (commands []string) {
	for name := range r.scripts {
		if matchesAny([]string{strings.ReplaceAll(pattern, ":", "/")}, strings.ReplaceAll(name, ":", "/")) {
			commands = append(commands, r.run(name))
		}
	}
	slices.Sort(commands)
	return commands
}

// nodemonCommand returns what nodemon would start.
func nodemonCommand(args []string) string {
	command := []string{"node"}
	for i := 0; i < len(args); i++ {
		name, value, hasValue := strings.Cut(args[i], "=")
		isExec := name == "-x" || name == "--exec"
		switch {
		case isExec && hasValue:
			command[0] = unquoted(value)
		case isExec && i+1 < len(args):
			i++
			command[0] = unquoted(args[i])
		case slices.Contains(nodemonValueFlags, name):
			if !hasValue {
				i++
			}
		case !slices.Contains(nodemonFlags, name):
			command = append(command, args[i])
		}
	}
	if len(command) == 1 && command[0] == "node" { // With no file, node would read its input and pass.
		return "node ."
	}
	return strings.Join(command, " ")
}

// unquoted removes the quotes around a whole word.
func unquoted(word string) string {
	if len(word) < 2 || word[0] != word[len(word)-1] || word[0] != '"' && word[0] != '\'' {
		return word
	}
	if word[0] == '"' {
		return strings.ReplaceAll(word[1:len(word)-1], `\"`, `"`)
	}
	return word[1 : len(word)-1]
}

// grouped makes a script safe to join to others with &&.
func grouped(script string) string {
	if strings.ContainsAny(strings.ReplaceAll(script, "&&", ""), ";|&\n") || strings.Contains(script, "cd ") {
		return "( " + script + " )"
	}
	return script
}

// exported makes one command of a script, with the assignments in force for all of it.
func exported(assignments, script string) string {
	if assignments = strings.TrimSpace(assignments); assignments != "" {
		return "( export " + assignments + "; " + script + " )"
	}
	if strings.HasPrefix(script, "( ") && strings.Count(script, "(") == 1 && strings.HasSuffix(script, " )") {
		return script
	}
	return "( " + script + " )"
}
