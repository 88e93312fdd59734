package testfiles

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/base/bounded"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/yamldoc"
)

// This file follows a check into the task runners other than make and npm.

var (
	justfiles = []string{"justfile", "Justfile", "JUSTFILE", ".justfile"}
	taskfiles = []string{
		"Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml",
		"Taskfile.dist.yml", "taskfile.dist.yml", "Taskfile.dist.yaml", "taskfile.dist.yaml",
	}
	rakefiles = []string{"Rakefile", "rakefile", "Rakefile.rb"}
	denoFiles = []string{"deno.json", "deno.jsonc"}

	// justRecipe captures a recipe's name, the recipes that it depends on, and its body.
	justRecipe = lazyregexp.New(`(?m)^@?([\w-]+)[^:\n]*:((?:[^=\n].*)?)((?:\n+[ \t].*)*)$`)
	justPrefix = lazyregexp.New(`(?m)^[ \t]+[@-]*`)
	word       = lazyregexp.New(`[\w-]+`)
)

// markAll records the files that a runner would read, including those that would shadow today's.
func (t *trace) markAll(dir string, names []string) (file, text string) {
	for _, name := range slices.Backward(names) {
		t.scripts[path.Join(dir, name)] = true
		if content, found := t.tree(path.Join(dir, name)); found {
			file, text = path.Join(dir, name), content
		}
	}
	return file, text
}

func (t *trace) just(recipes []string, dir string) {
	file, text := t.markAll(dir, justfiles)
	for i, recipe := range justRecipe().FindAllStringSubmatch(text, -1) {
		if (slices.Contains(recipes, recipe[1]) || i == 0 && len(recipes) == 0) && t.markSeen(file, recipe[1]) {
			if needed := word().FindAllString(recipe[2], -1); len(needed) > 0 {
				t.just(needed, dir)
			}
			t.shell(justPrefix().ReplaceAllString(recipe[3], ""), dir, dir)
		}
	}
}

func (t *trace) task(names []string, dir string) {
	file, text := t.markAll(dir, taskfiles)
	var taskfile struct {
		Tasks map[string]any `yaml:"tasks"`
	}
	_ = yamldoc.Unmarshal(text, &taskfile) // A broken file has no tasks to follow.
	// Each text in a task is a command, the name of another task, or harmless as either.
	var follow func(value any)
	follow = func(value any) {
		switch value := value.(type) {
		case string:
			if task, named := taskfile.Tasks[value]; named && t.markSeen(file, value) {
				follow(task)
			}
			t.shell(value, dir, dir)
		case []any:
			for _, item := range value {
				follow(item)
			}
		case map[string]any:
			for _, key := range []string{"deps", "cmds", "cmd", "task", "defer"} {
				follow(value[key])
			}
		}
	}
	for _, name := range names {
		if t.markSeen(file, name) {
			follow(taskfile.Tasks[name])
		}
	}
}

func (t *trace) composer(names []string, dir string) {
	file := path.Join(dir, "composer.json")
	text, _ := t.tree(file)
	for _, name := range names {
		t.tasks[name] = true
		if !t.markSeen(file, name) {
			continue
		}
		for _, line := range gjson.Get(text, "scripts."+gjson.Escape(name)).Array() {
			if other, refers := strings.CutPrefix(line.Str, "@"); refers {
				t.composer(strings.Fields(other), dir)
			}
			t.shell(strings.TrimPrefix(line.Str, "@"), dir, dir)
		}
	}
}

func (t *trace) deno(args []string, dir string) {
	if script := option(args, "--eval"); script != "" {
		t.shell(script, dir, dir)
		return
	}
	for _, name := range denoFiles {
		file := path.Join(dir, name)
		text, _ := t.tree(file)
		for _, arg := range args {
			t.tasks[arg] = true
			task := gjson.Get(withoutComments(text), "tasks."+gjson.Escape(arg))
			if task.Exists() && t.markSeen(file, arg) {
				t.shell(task.Str+task.Get("command").Str, dir, dir)
				for _, needed := range task.Get("dependencies").Array() {
					t.deno([]string{needed.Str}, dir)
				}
			}
		}
	}
}

// withoutComments turns JSON with comments into JSON, and leaves any other text alone.
func withoutComments(text string) string {
	if plain, err := bounded.StandardizeJSONC([]byte(text)); err == nil {
		return string(plain)
	}
	return text
}

// taskKeys returns the keys, below a manifest's table of scripts, of those that the checks reach.
func (t *trace) taskKeys(table string) (keys []string) {
	for _, task := range slices.Sorted(maps.Keys(t.tasks)) {
		keys = append(keys, table+"/"+task)
	}
	return keys
}
