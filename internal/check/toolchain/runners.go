package toolchain

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/yamldoc"
)

// This file reads the task runners: make, just and Task. Each list has the names in the order that its runner tries.
var (
	makefiles = []string{"GNUmakefile", "makefile", "Makefile"}
	justfiles = []string{"justfile", "Justfile", "JUSTFILE", ".justfile"}
	taskfiles = []string{"[Tt]askfile.yml", "[Tt]askfile.yaml", "[Tt]askfile.dist.yml", "[Tt]askfile.dist.yaml"}
)

// runnerChecks returns a check for each task runner that has a target for the tests.
func runnerChecks(d projectDir) (checks []Check) {
	for _, runner := range []Ecosystem{Make, Just, Task} {
		target, program := testTarget(targets(d, runner)), string(runner)
		if target == "" {
			continue
		}
		command := program + " " + target
		if runner == Make && d.hasFolder(target) && !isPhony(d.text(d.first(makefiles...)), target) {
			command = "make -B " + target // Otherwise make takes the folder for the target, and runs nothing.
		}
		checks = append(checks, Check{Ecosystem: runner, Run: command, program: program})
	}
	return checks
}

func testTarget(targets []string) string {
	for _, target := range []string{"test", "check", "tests"} {
		if slices.Contains(targets, target) {
			return target
		}
	}
	return ""
}

// Targets returns the names that Make, Just or Task can run in dir with no arguments.
func Targets(root fs.FS, dir string, runner Ecosystem) []string {
	return targets(openProject(root, dir, nil), runner)
}

func targets(d projectDir, runner Ecosystem) []string {
	switch runner {
	case Make:
		return makeTargets(d.text(d.first(makefiles...)))
	case Just:
		return justRecipes(d.text(d.first(justfiles...)))
	case Task:
		return taskNames(d.text(d.first(taskfiles...)))
	default:
		return nil
	}
}

var (
	// makeRule captures a rule's targets, and does not match an assignment.
	makeRule  = lazyregexp.New(`(?m)^([^\s:=#][^:=#\n]*)::?(?:[^:=]|$)`)
	makePhony = lazyregexp.New(`(?m)^\.PHONY\s*:((?:\\\n|.)*)`)
	makeC     = lazyregexp.New(`\$[({](CC|CXX|CFLAGS|CXXFLAGS)[)}]|\w\.(c|cc|cpp|o)\b`)
)

func makeTargets(makefile string) (targets []string) {
	for _, rule := range makeRule().FindAllStringSubmatch(makefile, -1) {
		targets = append(targets, strings.Fields(rule[1])...)
	}
	return targets
}

// isPhony also says yes if a variable hides the list of phony targets.
func isPhony(makefile, target string) bool {
	return slices.ContainsFunc(makePhony().FindAllStringSubmatch(makefile, -1), func(rule []string) bool {
		return slices.Contains(strings.Fields(rule[1]), target) || strings.Contains(rule[1], "$")
	})
}

func makeCompilesC(d projectDir) bool { return makeC().MatchString(d.text(d.first(makefiles...))) }

// justRecipe captures an alias, or a recipe whose parameters are all optional.
var justRecipe = lazyregexp.New(`(?m)^(?:alias[ \t]+([\w-]+)[ \t]*:=|@?([\w-]+)` +
	`(?:[ \t]+(?:\*\$?[\w-]+|[+*]?\$?[\w-]+[ \t]*=[ \t]*(?:'[^'\n]*'|"[^"\n]*"|\(.*\)|[\w-]+)))*[ \t]*:(?:[^=]|$))`)

func justRecipes(justfile string) (names []string) {
	for _, recipe := range justRecipe().FindAllStringSubmatch(justfile, -1) {
		names = append(names, recipe[1]+recipe[2])
	}
	return names
}

// taskNames leaves out the tasks that are internal or that watch.
func taskNames(taskfile string) (names []string) {
	var file struct {
		Tasks map[string]any `yaml:"tasks"`
	}
	if yamldoc.Unmarshal(taskfile, &file) != nil {
		return nil
	}
	for name, task := range file.Tasks {
		if settings, _ := task.(map[string]any); settings["internal"] != true && settings["watch"] != true {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
