package detect

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check/toolchain"
)

var (
	makeRule = lazyregexp.New(`^([^\s:=#][^:=#]*)::?($|[^:=].*)`)
	justRule = lazyregexp.New(`^@?([\w-]+)[^:]*:($|[^=].*)`)
	// assignment captures the name and the value of a variable of make or just.
	assignment = lazyregexp.New(`(?m)^(?:export +)?(\w+)\s*[:?]*=[ \t]*"?([^"#\n]*)`)
	variable   = lazyregexp.New(`\$[({]\w+[)}]|\{\{ *\.?\w+ *\}\}`)
)

// readRecipes returns each target of a runner in dir as lines of shell text. A target's
// prerequisites come first, as a call of the runner. The text is evidence, and is never run.
func readRecipes(files fs.FS, dir string, runner toolchain.Ecosystem) map[string]string {
	read := func(names ...string) (text string) {
		for _, name := range names {
			text = cmp.Or(text, toolchain.ReadText(files, path.Join(dir, name)))
		}
		return strings.ReplaceAll(text, "\r\n", "\n")
	}
	switch runner {
	case toolchain.Make:
		return indentedRecipes("make", read("GNUmakefile", "makefile", "Makefile"))
	case toolchain.Just:
		return indentedRecipes("just", read("justfile", "Justfile", ".justfile"))
	default:
		return taskRecipes(read("Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml"))
	}
}

func indentedRecipes(program, text string) map[string]string {
	rule := makeRule()
	if program == "just" {
		rule = justRule()
	}
	text = strings.ReplaceAll(text, "\\\n", " ")
	variables := map[string]string{"MAKE": "make"}
	for _, match := range assignment().FindAllStringSubmatch(text, -1) {
		variables[match[1]] = cmp.Or(variables[match[1]], strings.TrimSpace(match[2]))
	}
	expand := func(line string) string {
		return variable().ReplaceAllStringFunc(line, func(use string) string {
			name := strings.Trim(use, "$(){} .")
			return cmp.Or(variables[name], "$"+name)
		})
	}
	recipes := map[string]string{}
	var targets []string
	for line := range strings.SplitSeq(text, "\n") {
		if match := rule.FindStringSubmatch(line); match != nil {
			prerequisites, _, _ := strings.Cut(match[2], "#")
			targets, line = strings.Fields(match[1]), program+" "+prerequisites
		} else if strings.TrimLeft(line, " \t") == line {
			continue
		}
		line = expand(expand(strings.TrimLeft(line, " \t@-+")))
		for _, target := range targets {
			recipes[target] += line + "\n"
		}
	}
	return recipes
}

func taskRecipes(text string) map[string]string {
	recipes := map[string]string{}
	for name, task := range entries(field(parseYAML(text), "tasks")) {
		recipes[name] = ""
		for _, needed := range items(field(task, "deps")) {
			recipes[name] += "task " + cmp.Or(scalar(needed), scalar(field(needed, "task"))) + "\n"
		}
		for _, step := range items(cmp.Or(field(task, "cmds"), field(task, "cmd"), task)) {
			recipes[name] += cmp.Or(
				scalar(step),
				scalar(field(step, "cmd")),
				"task "+scalar(field(step, "task")),
			) + "\n"
		}
	}
	return recipes
}
