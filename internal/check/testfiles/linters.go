package testfiles

import (
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/shellscript"
	"github.com/landrail/landrail/internal/config"
)

var (
	// linterSettings are the settingsNames that only a separate linter reads.
	linterSettings = []string{".golangci.*", "{,.}clippy.toml", "{,.}ruff.toml", "{,.}mypy.ini", ".flake8"}
	startsNoLinter = lazyregexp.New(
		`^(cd|gofmt|go (vet|build|test)|cargo (test|build|check|fmt)|` +
			`(\S*/)?(pytest|python[\d.]* (-\w )*-m (pytest|unittest)))( |$)`,
	)
)

// mayStartLinter reports whether the checks are more than plain compilers and test runners.
func mayStartLinter(checks []config.Check) bool {
	return slices.ContainsFunc(checks, func(c config.Check) bool {
		_, whole := shellscript.Commands(c.Run)
		return c.Kind() != config.ShellCheck || !whole ||
			slices.ContainsFunc(commands(c.Run), func(words []string) bool {
				return !startsNoLinter().MatchString(strings.Join(words, " "))
			})
	})
}

// unreadSettings reports whether the change to a file configures only tools that none of the checks can start.
func unreadSettings(file string, was, is *trace) bool {
	switch {
	case is.mayLint:
		return false
	case path.Base(file) == "tox.ini":
		return slices.Equal(was.pytestSections(file), is.pytestSections(file))
	}
	return named(linterSettings, file)
}

// pytestSections returns the sections of an INI file that pytest or its coverage plug-in reads.
func (t *trace) pytestSections(file string) []string {
	text, _ := t.tree(file)
	return slices.DeleteFunc(iniSection().FindAllString(text, -1), func(section string) bool {
		return !strings.HasPrefix(section, "[pytest") && !strings.HasPrefix(section, "[coverage")
	})
}
