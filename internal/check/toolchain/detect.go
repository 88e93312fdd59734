package toolchain

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
)

// An Ecosystem is a language's tools, a build system or a task runner.
type Ecosystem string

// The ecosystems whose checks are detected. Node includes Bun.
const (
	Go        Ecosystem = "go"
	Node      Ecosystem = "node"
	Deno      Ecosystem = "deno"
	Python    Ecosystem = "python"
	Cargo     Ecosystem = "cargo"
	Maven     Ecosystem = "maven"
	Gradle    Ecosystem = "gradle"
	Ruby      Ecosystem = "ruby"
	PHP       Ecosystem = "php"
	DotNet    Ecosystem = "dotnet"
	CMake     Ecosystem = "cmake"
	Meson     Ecosystem = "meson"
	Autotools Ecosystem = "autotools"
	Make      Ecosystem = "make"
	Just      Ecosystem = "just"
	Task      Ecosystem = "task"
)

// A Check is a shell command that tests or lints a project. It runs in the project's folder.
type Check struct {
	Ecosystem Ecosystem
	Run       string
	Lint      bool // it runs no test

	program string // what must be installed, where another ecosystem could stand in
}

// Installed reports whether the user has a program. Nil says that they have every one.
type Installed func(program string) bool

// OnPath looks for programs on the PATH of host.
func OnPath(host proc.Env) Installed {
	return func(program string) bool {
		_, err := host.LookPath(program)
		return err == nil
	}
}

func (i Installed) has(program string) bool { return i == nil || i(program) }

// marks are the patterns of the file names that make a folder a project.
var marks = []struct {
	ecosystem Ecosystem
	patterns  []string
}{
	{ecosystem: Go, patterns: []string{"go.mod", "go.work"}},
	{ecosystem: Node, patterns: []string{"package.json"}},
	{ecosystem: Deno, patterns: denoFiles},
	{ecosystem: Python, patterns: pythonFiles},
	{ecosystem: Cargo, patterns: []string{"Cargo.toml"}},
	{ecosystem: Maven, patterns: []string{"pom.xml"}},
	{ecosystem: Gradle, patterns: gradleFiles},
	{ecosystem: Ruby, patterns: rubyFiles},
	{ecosystem: PHP, patterns: append([]string{"composer.json"}, phpunitFiles...)},
	{ecosystem: DotNet, patterns: slices.Concat(dotnetSolutions, dotnetProjects)},
	{ecosystem: CMake, patterns: []string{"CMakeLists.txt"}},
	{ecosystem: Meson, patterns: []string{"meson.build"}},
	{ecosystem: Autotools, patterns: []string{"configure.ac"}},
	{ecosystem: Make, patterns: makefiles},
	{ecosystem: Just, patterns: justfiles},
	{ecosystem: Task, patterns: taskfiles},
}

// Marks returns the ecosystem of a folder that has a file with this base name, if the name tells one.
func Marks(fileName string) (Ecosystem, bool) {
	if !mayMark(fileName) {
		return "", false
	}
	for _, mark := range marks {
		if matchesAny(mark.patterns, fileName) {
			return mark.ecosystem, true
		}
	}
	return "", false
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// The last letters rule out nearly all.
		if !strings.HasSuffix(name, pattern[strings.LastIndexAny(pattern, "*?]")+1:]) {
			return false
		}
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

// Detect returns the checks of the one project in dir, a slash path in the repository
// root. It starts no program. Lock files and virtual environments above dir count.
func Detect(root fs.FS, dir string, installed Installed) []Check {
	d := openProject(root, dir, installed)
	node, python := nodeChecks(d), pythonChecks(d)
	others := slices.Concat(cargoChecks(d), javaChecks(d), rubyChecks(d), phpChecks(d), dotnetChecks(d))
	builds := slices.Concat(cmakeChecks(d), mesonChecks(d), autotoolsChecks(d))
	runners := runnerChecks(d)
	if !declaresPython(d) && (len(builds) > 0 || len(runners) > 0 && makeCompilesC(d)) {
		python = nil // These tests drive a program, and its build runs them.
	}
	checks := slices.Concat(goChecks(d), node, denoChecks(d, hasTests(node)), python, others)

	// A project's build systems and task runners are different ways to the same tests, so one is enough.
	tested, ways := hasTests(checks), builds
	if !tested {
		ways = append(ways, runners...)
	}
	if i := slices.IndexFunc(ways, func(c Check) bool { return installed.has(c.program) }); i >= 0 {
		return append(checks, ways[i])
	}
	if !tested && len(ways) > 0 {
		return append(checks, ways[0]) // The run then names the program that is missing.
	}
	return checks
}

func hasTests(checks []Check) bool {
	return slices.ContainsFunc(checks, func(c Check) bool { return !c.Lint })
}

// testChecks makes a check of each command.
func testChecks(ecosystem Ecosystem, commands ...string) (checks []Check) {
	for _, command := range commands {
		checks = append(checks, Check{Ecosystem: ecosystem, Run: command})
	}
	return checks
}
