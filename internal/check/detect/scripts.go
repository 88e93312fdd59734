package detect

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/shellscript"
	"github.com/landrail/landrail/internal/check/toolchain"
)

// scripts reads the package scripts and the make, just and Task targets of a repository, each file once.
type scripts struct {
	files    fs.FS
	packages map[string]nodePackage
	recipes  map[script]map[string]string // by folder and runner, with no name
}

func newScripts(files fs.FS) *scripts {
	return &scripts{files: files, packages: map[string]nodePackage{}, recipes: map[script]map[string]string{}}
}

// A script is a package's script, whose runner is Node, or a target of make, just or Task.
type script struct {
	dir    string
	runner toolchain.Ecosystem
	name   string
}

// anyDir stands for a folder that is only known when CI runs, or for all the members of a workspace.
const anyDir = "*"

// A command is the words of one simple command, and the folder in which it runs.
type command struct {
	dir   string
	words []string
}

// from returns the words that begin with the first of these programs, which may follow a wrapper such as npx.
func (c command) from(programs ...string) []string {
	if slices.Contains([]string{"echo", "printf", "which", "command"}, c.words[0]) {
		return nil
	}
	for i, word := range c.words {
		if slices.Contains(programs, path.Base(word)) {
			return append([]string{path.Base(word)}, c.words[i+1:]...)
		}
		if word == "install" || word == "add" { // What follows is a list of packages.
			break
		}
	}
	return nil
}

// A trace is all that some shell text leads to, through the scripts that it calls.
type trace struct {
	commands []command
	scripts  []script
	// text is the shell text itself, for what its commands do not show.
	text []string
}

func (t *trace) reaches(s script) bool {
	return slices.Contains(t.scripts, s) ||
		slices.Contains(t.scripts, script{dir: anyDir, runner: s.runner, name: s.name})
}

// maxTraced bounds the scripts that one trace follows.
const maxTraced = 500

// trace returns what a shell command in dir leads to.
func (s *scripts) trace(dir, text string) *trace {
	t := &trace{}
	s.follow(t, dir, text)
	return t
}

func (s *scripts) follow(t *trace, dir, text string) {
	t.text = append(t.text, text)
	commands, _ := shellscript.Commands(text)
	for _, words := range commands {
		if (words[0] == "cd" || words[0] == "pushd") && len(words) > 1 {
			dir = enter(dir, words[1])
			continue
		}
		c := command{dir: dir, words: words}
		t.commands = append(t.commands, c)
		for _, called := range slices.Concat(s.nodeCalls(c), s.targetCalls(c)) {
			s.followScript(t, called)
		}
	}
}

func (s *scripts) followScript(t *trace, called script) {
	if slices.Contains(t.scripts, called) || len(t.scripts) >= maxTraced {
		return
	}
	t.scripts = append(t.scripts, called)
	texts := s.named(called.dir, called.runner)
	if called.runner != toolchain.Node {
		for line := range strings.Lines(texts[called.name]) { // Each line starts in the target's folder.
			s.follow(t, called.dir, line)
		}
		return
	}
	for _, prefix := range []string{"pre", "", "post"} {
		s.follow(t, called.dir, texts[prefix+called.name])
	}
}

// named returns the text of each script that a runner has in dir.
func (s *scripts) named(dir string, runner toolchain.Ecosystem) map[string]string {
	if runner == toolchain.Node {
		return s.nodePackage(dir).Scripts
	}
	key := script{dir: dir, runner: runner}
	if _, read := s.recipes[key]; !read {
		s.recipes[key] = readRecipes(s.files, dir, runner)
	}
	return s.recipes[key]
}

// enter returns the folder that `cd to` leads to from dir, or anyDir.
func enter(dir, to string) string {
	dir = path.Join(dir, to)
	if strings.ContainsAny(dir, "$*") || path.IsAbs(to) || !fs.ValidPath(dir) {
		return anyDir
	}
	return dir
}

// values returns the values of these options, whether they follow a space or an equals sign.
func values(words []string, options ...string) (found []string) {
	for i, word := range words {
		name, value, joined := strings.Cut(word, "=")
		switch {
		case !slices.Contains(options, name):
		case joined:
			found = append(found, value)
		case i+1 < len(words):
			found = append(found, words[i+1])
		}
	}
	return found
}

func hasAny(words []string, wanted ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

var runners = map[string]toolchain.Ecosystem{"make": toolchain.Make, "just": toolchain.Just, "task": toolchain.Task}

// targetCalls returns the make, just and Task targets that a command names.
func (s *scripts) targetCalls(c command) (calls []script) {
	words := c.from("make", "just", "task")
	if words == nil {
		return nil
	}
	dir, runner := c.dir, runners[words[0]]
	for _, to := range values(words, "-C", "--directory", "--dir") {
		dir = enter(dir, to)
	}
	for _, name := range words[1:] {
		if _, found := s.named(dir, runner)[name]; found {
			calls = append(calls, script{dir: dir, runner: runner, name: name})
		}
	}
	return calls
}

var nodeRunners = strings.Fields(
	"npm pnpm yarn bun nr run-s run-p npm-run-all npm-run-all2 concurrently turbo lerna nx",
)

// nodeCalls returns the package scripts that a command names.
func (s *scripts) nodeCalls(c command) (calls []script) {
	words := c.from(nodeRunners...)
	if words == nil && hasAny(c.words, "--run") {
		words = c.from("node")
	}
	if words == nil || words[0] == "npm" && !hasAny(words, "run", "run-script", "test", "t", "it", "cit") {
		return nil
	}
	dir := c.dir
	for _, to := range values(words, "--prefix", "-C", "--dir", "--cwd") {
		dir = enter(dir, to)
	}
	if _, inMembers := memberSelection(c); inMembers {
		dir = anyDir
	}
	known := slices.Sorted(maps.Keys(s.nodePackage(dir).Scripts))
	for _, word := range words[1:] {
		if word == "--" {
			break
		}
		if words[0] == "npm" && slices.Contains([]string{"t", "it", "cit"}, word) {
			word = "test"
		}
		word = word[strings.LastIndexAny(word, " =")+1:] // "npm run lint" is one argument of concurrently
		word = cmp.Or(strings.TrimPrefix(strings.TrimPrefix(word, "npm:"), "pnpm:"), word)
		if dir == anyDir {
			calls = append(calls, script{dir: dir, runner: toolchain.Node, name: word})
		}
		for _, name := range known {
			if matches, _ := path.Match(word, name); matches {
				calls = append(calls, script{dir: dir, runner: toolchain.Node, name: name})
			}
		}
	}
	return calls
}

// memberSelection reports whether a command runs a script in the members of a workspace. The selectors
// are names, folders or patterns, with a leading ! to leave members out. With none, it means them all.
func memberSelection(c command) (selectors []string, inMembers bool) {
	words := c.from(nodeRunners...)
	if words == nil {
		return nil, false
	}
	selectors = values(words, "--filter", "-F", "--scope", "--workspace", "--include", "--projects")
	switch words[0] {
	case "npm":
		selectors = append(selectors, values(words, "-w")...)
	case "yarn":
		selectors = append(selectors, values(words, "workspace")...)
	case "nx":
		selectors = append(selectors, values(words, "-p")...)
	}
	for _, excluded := range values(words, "--exclude", "--ignore") {
		selectors = append(selectors, "!"+excluded)
	}
	everyMember := hasAny(
		words,
		"turbo",
		"lerna",
		"run-many",
		"affected",
		"workspaces",
		"--workspaces",
		"-ws",
		"--ws",
	) ||
		words[0] == "pnpm" && hasAny(words, "-r", "--recursive", "recursive")
	return selectors, everyMember || slices.ContainsFunc(selectors, func(s string) bool {
		return !strings.HasPrefix(s, "!")
	})
}
