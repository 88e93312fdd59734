package rewrite

import (
	"fmt"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// MaxPlaceholder is the size of the longest placeholder. Each is one line within this size, or git would
// find two of them alike and take them for a renamed file.
const MaxPlaceholder = 64

// placeholder stands for a withheld version of a file. Its number tells versions apart, and says nothing
// of their content.
func placeholder(number int) string {
	return fmt.Sprintf("# landrail withholds file version %d (see `history`)\n", number)
}

// notice is the content of the one file of a commit whose own files are not shown.
func notice(number int) string {
	return fmt.Sprintf("# landrail omits the files of commit %d (see `history`)\n", number)
}

// noticeName is the name of that file.
const noticeName = "LANDRAIL-OMITS-THESE-FILES"

var placeholderText = lazyregexp.New(
	"^# landrail (withholds file version|omits the files of commit) \\d+ \\(see `history`\\)\n$",
)

// IsPlaceholder reports whether content is what a history shows in place of real content.
func IsPlaceholder(content []byte) bool { return placeholderText().Match(content) }
