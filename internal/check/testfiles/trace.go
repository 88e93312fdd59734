package testfiles

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/shellscript"
	"github.com/landrail/landrail/internal/config"
)

// A Tree returns the text of the file at a slash path.
type Tree func(file string) (text string, found bool)

// A trace is what the checks' commands lead to in one tree. It runs nothing,
// so it misses a name that is computed.
type trace struct {
	tree    Tree
	scripts map[string]bool // files that are executed or sourced
	targets map[string]bool // of makefiles, by name
	tasks   map[string]bool // scripts of package.json and the like, by name
	seen    map[[2]string]bool
	mayLint bool
}

func traceChecks(tree Tree, checks []config.Check) *trace {
	t := &trace{
		tree:    tree,
		scripts: map[string]bool{},
		targets: map[string]bool{},
		tasks:   map[string]bool{},
		seen:    map[[2]string]bool{},
		mayLint: mayStartLinter(checks),
	}
	for _, c := range checks {
		// The server that a browser check starts is the code under test, not part of the check.
		if c.Kind() != config.BrowserCheck {
			t.shell(c.Run, path.Clean(c.Dir), ".")
		}
	}
	return t
}

var (
	interpreter = lazyregexp.New(
		`^((ba|da|z|k)?sh|\.|source|node|tsx|ts-node|python[\d.]*|ruby|perl|php|\$\{?[A-Z]\w*\}?)$`,
	)
	// commandPrefix matches the words that may stand before a command's name.
	commandPrefix = lazyregexp.New(
		`^(exec|env|time|timeout|command|npx|cross-env|uv|poetry|bundle|run|\w+=.*|-.*|\d+[smh]?)$`,
	)
	shellFile = lazyregexp.New(`^#!.*\b(ba|da|z|k)?sh\b`)
)

// commands returns the simple commands of shell text, each starting with its name.
func commands(script string) (all [][]string) {
	found, _ := shellscript.Commands(script)
	for _, words := range found {
		if i := slices.IndexFunc(words, func(word string) bool { return !commandPrefix().MatchString(word) }); i >= 0 {
			all = append(all, words[i:])
		}
	}
	return all
}

// markSeen records a part of a file, and reports whether it is new. That ends cycles.
func (t *trace) markSeen(file, part string) bool {
	seen := t.seen[[2]string{file, part}]
	t.seen[[2]string{file, part}] = true
	return !seen
}

// shell follows text that runs in dir, from a file in scriptDir.
func (t *trace) shell(text, dir, scriptDir string) {
	for _, words := range commands(text) {
		t.command(words, dir, scriptDir)
		if words[0] == "cd" && len(words) > 1 && !strings.Contains(words[1], "$") {
			dir = path.Join(dir, words[1])
		}
	}
}

func (t *trace) command(words []string, dir, scriptDir string) {
	name, args := path.Base(words[0]), words[1:]
	if strings.Contains(words[0], "/") {
		t.script(words[0], dir, scriptDir)
	}
	switch {
	case name == "make", name == "gmake":
		t.make(args, path.Join(dir, option(args, "-C")))
	case slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, name) && option(args, "-c") != "":
		t.shell(option(args, "-c"), dir, dir)
	case slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all", "turbo"}, name):
		t.npm(args, path.Join(dir, option(args, "--prefix", "--dir", "--cwd", "-C")))
	case name == "just":
		t.just(args, dir)
	case name == "task":
		t.task(args, dir)
	case name == "rake", name == "rails":
		t.markAll(dir, rakefiles)
	case name == "composer":
		t.composer(args, dir)
	case name == "deno":
		t.deno(args, dir)
	case !interpreter().MatchString(name):
	case option(args, "-m") != "": // a file of the repository would shadow the module
		module := path.Join(dir, strings.ReplaceAll(option(args, "-m"), ".", "/"))
		t.scripts[module+".py"], t.scripts[module+"/__main__.py"] = true, true
	case option(args, "-c", "-ec", "-lc", "-euc", "-xc", "-exc") != "":
		t.shell(option(args, "-c", "-ec", "-lc", "-euc", "-xc", "-exc"), dir, scriptDir)
	default:
		if i := slices.IndexFunc(args, func(arg string) bool { return arg[0] != '-' }); i >= 0 {
			t.script(args[i], dir, scriptDir)
		}
	}
}

// option returns the word after the first of the flags, or "".
func option(args []string, flags ...string) string {
	i := slices.IndexFunc(args, func(arg string) bool { return slices.Contains(flags, arg) })
	if i >= 0 && i+1 < len(args) {
		return args[i+1]
	}
	return ""
}

func (t *trace) script(word, dir, scriptDir string) {
	if word[0] == '$' { // as in $ROOT/ci/test.sh
		_, word, _ = strings.Cut(word, "/")
	}
	for _, from := range []string{dir, scriptDir, "."} {
		file := path.Join(from, word)
		text, found := t.tree(file)
		if !found {
			continue
		}
		t.scripts[file] = true
		if isShell(file, text) && t.markSeen(file, "") {
			t.shell(text, dir, path.Dir(file))
		}
		return
	}
}

func isShell(file, text string) bool {
	return named([]string{"*.{sh,bash}"}, file) || shellFile().MatchString(text)
}

func (t *trace) npm(args []string, dir string) {
	var manifest struct {
		Scripts map[string]string `json:"scripts"`
	}
	file := path.Join(dir, "package.json")
	text, _ := t.tree(file)
	_ = json.Unmarshal([]byte(text), &manifest) // A broken file has no scripts to follow.
	installs := func(arg string) bool { return arg == "ci" || arg == "i" || arg == "install" || arg == "rebuild" }
	if slices.ContainsFunc(args, installs) ||
		!slices.ContainsFunc(args, func(arg string) bool { return arg[0] != '-' }) { // a bare yarn
		args = append(slices.Clip(args), "install", "prepare")
	}
	for _, arg := range args {
		for _, task := range []string{"pre" + arg, arg, "post" + arg} {
			t.tasks[task] = true
			if t.markSeen(file, task) {
				t.shell(manifest.Scripts[task], dir, dir)
			}
		}
	}
}

var (
	makefiles = []string{"GNUmakefile", "makefile", "Makefile"}
	// makeRule captures a rule's targets, prerequisites and recipe.
	makeRule     = lazyregexp.New(`(?m)^([^\s:=#][^:=#\n]*)::?((?:[^:=\n].*)?)((?:\n+\t.*)*)$`)
	recipePrefix = lazyregexp.New(`(?m)^\t[@+-]*`)
)

// recipeAsShell writes make's variables as a shell's.
func recipeAsShell(recipe string) string {
	pieces := strings.Split(recipePrefix().ReplaceAllString(recipe, ""), "$$")
	for i, piece := range pieces {
		piece = strings.NewReplacer("$(MAKE)", "make", "${MAKE}", "make").Replace(piece)
		pieces[i] = makeVariable().ReplaceAllString(piece, "$${$1}")
	}
	return strings.Join(pieces, "$")
}

var (
	makeVariable = lazyregexp.New(`\$\((\w+)\)`)
	// makeComment matches outside recipes only, since in one a # is the shell's to read.
	makeComment = lazyregexp.New(`(?m)^(?:\t\s*|([^\t\n#][^\n#]*[^\n#\\])?)#.*`)
)

func (t *trace) make(targets []string, dir string) {
	for _, name := range append([]string{option(targets, "-f")}, makefiles...) {
		file := path.Join(dir, name)
		text, found := t.tree(file)
		if !found {
			continue
		}
		t.scripts[file] = true
		rules := makeRule().FindAllStringSubmatch(text, -1)
		rules = slices.DeleteFunc(rules, func(rule []string) bool { return rule[1][0] == '.' })
		has := func(rule []string) bool {
			return slices.ContainsFunc(
				strings.Fields(rule[1]),
				func(target string) bool { return slices.Contains(targets, target) },
			)
		}
		if len(rules) > 0 && !slices.ContainsFunc(rules, has) {
			targets = strings.Fields(rules[0][1]) // the default goal
		}
		for again := true; again; {
			again = false
			for _, rule := range rules {
				if has(rule) && t.markSeen(file, rule[0]) {
					again = true
					t.targets[rule[1]] = true
					targets = slices.Concat(targets, strings.Fields(rule[2]))
					t.shell(recipeAsShell(rule[3]), dir, dir)
				}
			}
		}
		return
	}
}

// usedWords returns a makefile's words without the plain rules that no check reaches.
func (t *trace) usedWords(makefile string) []string {
	used := makeRule().ReplaceAllStringFunc(makefile, func(rule string) string {
		targets, _, _ := strings.Cut(rule, ":")
		if t.targets[targets] || targets != ".PHONY" && (targets[0] == '.' || strings.ContainsAny(targets, "%$")) {
			return rule
		}
		return ""
	})
	return strings.Fields(makeComment().ReplaceAllString(used, "$1"))
}
