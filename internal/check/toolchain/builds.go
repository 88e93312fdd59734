package toolchain

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// Builds returns the commands with which the project in the folder dir generates or builds files that its tests may
// need, in the order to run them from the root. read gives a file of the repository. ignored has the paths that git
// ignores in the user's checkout, which show whether they use a build that is not always wanted.
func Builds(dir string, read func(name string) (string, bool), ignored []string) (commands []string) {
	inDir := func(name string) (string, bool) { return read(path.Join(dir, name)) }
	left := func(extensions ...string) bool {
		return slices.ContainsFunc(
			ignored,
			func(name string) bool { return slices.Contains(extensions, path.Ext(name)) },
		)
	}
	commands = scriptBuilds(inDir, read)
	if _, found := inDir("go.mod"); found && left(".go") {
		commands = append(commands, "go generate ./...")
	}
	if _, found := inDir("setup.py"); found && left(".so") {
		commands = append(commands, "python3 setup.py build_ext --inplace")
	}
	if len(ignored) > 0 {
		commands = append(commands, makeBuilds(inDir)...)
	}
	if dir = path.Clean(dir); dir != "." {
		for i, command := range commands {
			commands[i] = "cd " + shellescape.Quote("./"+dir) + " && " + command
		}
	}
	return commands
}

// scriptBuilds returns the first script of a package.json that generates, and the first that builds.
func scriptBuilds(inDir, atRoot func(name string) (string, bool)) (commands []string) {
	text, found := inDir("package.json")
	var manifest struct {
		Scripts    map[string]string
		Workspaces any
	}
	if !found || json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &manifest) != nil {
		return nil
	}
	manager := "npm"
	for _, lock := range [][2]string{
		{"yarn.lock", "yarn"}, {"pnpm-lock.yaml", "pnpm"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"},
	} {
		_, beside := inDir(lock[0])
		if _, above := atRoot(lock[0]); beside || above {
			manager = lock[1]
		}
	}
	first := func(scripts ...string) bool {
		i := slices.IndexFunc(scripts, func(name string) bool { return manifest.Scripts[name] != "" })
		if i >= 0 {
			commands = append(commands, manager+" run "+scripts[i])
		}
		return i >= 0
	}
	first("generate", "codegen", "gen")
	_, pnpmWorkspace := inDir("pnpm-workspace.yaml")
	switch {
	case first("build", "compile"):
	case pnpmWorkspace:
		commands = append(commands, "pnpm --recursive run build")
	case manifest.Workspaces != nil:
		commands = append(commands, "npm run build --workspaces --if-present")
	default:
		first("prepare")
	}
	return commands
}

var makeBuildTarget = lazyregexp.New(`(?m)^(generate|gen|codegen|build|all)[ \t]*:(?:[^=]|$)`)

// makeBuilds returns a makefile's first target that generates and its first that builds, or what makes the makefile.
func makeBuilds(inDir func(name string) (string, bool)) (commands []string) {
	text, found := inDir("Makefile")
	if !found {
		if _, found := inDir("configure"); found {
			return []string{"./configure && make"}
		}
		if _, found := inDir("configure.ac"); found {
			return []string{"autoreconf --install && ./configure && make"}
		}
	}
	var targets []string
	for _, match := range makeBuildTarget().FindAllStringSubmatch(text, -1) {
		targets = append(targets, match[1])
	}
	for _, choices := range [][]string{{"generate", "codegen", "gen"}, {"build", "all"}} {
		if i := slices.IndexFunc(choices, func(name string) bool { return slices.Contains(targets, name) }); i >= 0 {
			commands = append(commands, "make "+choices[i])
		}
	}
	return commands
}
