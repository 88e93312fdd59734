package gitlab

import (
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

var leadingSlash = lazyregexp.New(`(?m)^([ \t\f\v\x00]*)(/\pL)`)

// withoutQuickActions puts an invisible word joiner before a slash that starts a line, so that GitLab does not run
// a line such as "/merge" with the rights of the token's owner. Everything that is posted passes through here,
// whoever wrote it. Carriage returns go first, because GitLab drops them before it looks for commands.
func withoutQuickActions(text string) string {
	return leadingSlash().ReplaceAllString(strings.ReplaceAll(text, "\r", ""), "${1}\u2060${2}")
}
