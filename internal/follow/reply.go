package follow

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/forge"
)

// A mark is the last line of a reply. A person who quotes the reply has it further up, or behind a ">".
var mark = lazyregexp.New(`(?:^|\n)<!-- landrail reply [0-9a-f]{32} -->\s*$`)

func isReply(body string) bool { return mark().MatchString(body) }

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func (s State) markFor(comment string) string {
	sum := sha256.Sum256([]byte(s.Key + "\x00" + comment))
	return fmt.Sprintf("<!-- landrail reply %x -->", sum[:16])
}

// HasReply reports whether the reply to a comment is among a request's comments.
func (s State) HasReply(comments []forge.Comment, to string) bool {
	mark := s.markFor(to)
	return slices.ContainsFunc(comments, func(c forge.Comment) bool { return strings.Contains(c.Body, mark) })
}

// Reply returns the answer to a comment. It names the commit and passes on what the implementer said of it, and
// does not claim that the comment is settled, which only its author can say.
func (s State) Reply(to forge.Comment, commit, account string) string {
	text := "Followed up in " + commit + "."
	if to.Path == "" && to.URL != "" {
		text = fmt.Sprintf("Followed up on [this comment](%s) in %s.", to.URL, commit)
	}
	if !blank(account) {
		text += "\n\n" + strings.TrimSpace(account)
	}
	return forge.Inert(text) + "\n\n" + s.markFor(to.ID)
}
