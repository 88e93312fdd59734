package testfiles

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/shellscript"
	"github.com/landrail/landrail/internal/config"
)

var (
	// linterSettings are the settingsNames that only a separate linter reads.
	linterSettings = []string{".golangci.*", "{,.}clippy.toml"}
	startsNoLinter = lazyregexp.New(`^(cd|gofmt|go (vet|build|test)|cargo (test|build|check|fmt))( |$)`)
)

// unreadSettings reports whether a file configures a linter that none of the checks can start.
func unreadSettings(file string, checks []config.Check) bool {
	return named(linterSettings, file) && !slices.ContainsFunc(checks, func(c config.Check) bool {
		_, whole := shellscript.Commands(c.Run)
		return c.Kind() != config.ShellCheck || !whole || slices.ContainsFunc(commands(c.Run), func(words []string) bool {
			return !startsNoLinter().MatchString(strings.Join(words, " "))
		})
	})
}
