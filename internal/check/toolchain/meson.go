package toolchain

import (
	"maps"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

var (
	mesonProject = lazyregexp.New(`(?m)^\s*project\s*\(\s*'([^']*)'`)
	mesonTest    = lazyregexp.New(`(?m)^\s*test\s*\(`)
	// mesonOption captures the name and the type of an option that can be switched on.
	mesonOption = lazyregexp.New(
		`(?m)^\s*option\s*\(\s*'([\w-]+)'(?:'[^']*'|[^')])*?\btype\s*:\s*'(boolean|feature)'`,
	)
	mesonOn = map[string]string{"boolean": "true", "feature": "enabled"}
)

func mesonChecks(d projectDir) []Check {
	project := mesonProject().FindStringSubmatch(d.text("meson.build"))
	if project == nil || !mesonTest().MatchString(d.texts(d.find(".", "meson.build")...)) {
		return nil
	}
	values := map[string]string{}
	for _, option := range mesonOption().FindAllStringSubmatch(d.texts("meson.options", "meson_options.txt"), -1) {
		values[option[1]] = mesonOn[option[2]]
	}
	configure := []string{`meson setup "$b"`}
	for _, name := range testOptions(project[1], slices.Sorted(maps.Keys(values))) {
		configure = append(configure, "-D"+name+"="+values[name])
	}
	// `meson test` builds only what the tests need, and passes when there are none.
	command := newBuildFolder + strings.Join(configure, " ") +
		` && cd "$b" && meson compile && meson test --print-errorlogs && test -s meson-logs/testlog.json`
	return []Check{{Ecosystem: Meson, Run: command, program: "meson"}}
}
