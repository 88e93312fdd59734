package toolchain

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

var (
	rakefiles = []string{"Rakefile", "rakefile", "Rakefile.rb"}
	rubyFiles = append([]string{"Gemfile", "gems.rb", "*.gemspec", ".rspec"}, rakefiles...)

	rubyComment = lazyregexp.New(`(?m)^[ \t]*#.*`)
	// rakeNamespace matches a namespace's block, in which a task has another name.
	rakeNamespace = lazyregexp.New(`(?ms)^namespace\b.*?^end\b`)
	// rakeTask captures the name of a plain task.
	rakeTask = lazyregexp.New(`(?m)^\s*(?:multi)?task[ (]+[:"']?(\w+)`)
	// rakeTestTask captures the kind of a task that a test library defines, and its name if it is given one.
	rakeTestTask = lazyregexp.New(`(TestTask|RSpec::Core::RakeTask|Hoe)\.(?:new|create|spec)(?:[ (]+[:"'](\w+))?`)
)

func rubyChecks(d projectDir) []Check {
	if d.first(rubyFiles...) == "" {
		return nil
	}
	// Without a lock file, Bundler has never installed this project, and its tests use the gems that are there.
	bundler := ""
	if d.first("Gemfile.lock", "gems.locked") != "" && d.installed.has("bundle") {
		bundler = "bundle exec "
	}
	tasks, minitestTask := rakeTasks(d)
	tests := len(d.find("test", "*_test.rb", "test_*.rb", "spec_*.rb", "*_spec.rb")) > 0
	specs := len(d.find("spec", "*_spec.rb")) > 0
	rspec := specs &&
		(d.has(".rspec") || !strings.Contains(d.texts("spec/spec_helper.rb", "spec/helper.rb"), "minitest"))

	var commands []string
	switch {
	case tests && d.has("bin/rails"):
		commands = append(commands, "bin/rails test")
	case slices.Contains(tasks, "test") && (tests || !rspec):
		commands = append(commands, bundler+"rake test")
	case minitestTask != "":
		commands = append(commands, bundler+"rake "+minitestTask)
	case specs && !rspec && slices.Contains(tasks, "spec"):
		commands = append(commands, bundler+"rake spec")
	case tests || specs && !rspec:
		commands = append(commands, bundler+`ruby -Ilib -Itest -Ispec -e `+
			`'Dir["{test,spec}/**/{test_*,spec_*,*_test,*_spec}.rb"].sort.each { |f| require "./#{f}" }'`)
		if rspec {
			commands[0] = strings.Replace(commands[0], "{test,spec}", "test", 1)
		}
	}
	switch {
	case rspec && slices.Contains(tasks, "spec"):
		if minitestTask != "spec" {
			commands = append(commands, bundler+"rake spec")
		}
	case rspec:
		commands = append(commands, bundler+"rspec")
	}
	return testChecks(Ruby, commands...)
}

// rakeTasks returns the names of the tasks outside any namespace, and the first that runs Minitest or test-unit.
func rakeTasks(d projectDir) (names []string, minitestTask string) {
	if d.first(rakefiles...) == "" {
		return nil, ""
	}
	files := slices.Concat(d.matching(rakefiles...), d.find("rakelib", "*.rake"), d.find("tasks", "*.rake", "*.rb"))
	text := rakeNamespace().ReplaceAllString(rubyComment().ReplaceAllString(d.texts(files...), ""), "")
	for _, task := range rakeTask().FindAllStringSubmatch(text, -1) {
		names = append(names, task[1])
	}
	for _, task := range rakeTestTask().FindAllStringSubmatch(text, -1) {
		kind, name := task[1], task[2]
		switch {
		case kind == "RSpec::Core::RakeTask" && name == "":
			name = "spec"
		case kind == "Hoe" || name == "":
			name = "test"
		}
		if kind == "TestTask" && minitestTask == "" {
			minitestTask = name
		}
		names = append(names, name)
	}
	return names, minitestTask
}
