package safetext

import (
	"strconv"
	"strings"
)

// Name makes a file's name safe to show without changing which file it names.
// A name that holds anything unprintable, or a space at either end, is quoted
// with Go's escapes. So is one that could be taken for such a quotation.
func Name(name string) string {
	quoted := strconv.Quote(name)
	if quoted[1:len(quoted)-1] != name || strings.TrimSpace(name) != name {
		return quoted
	}
	return name
}
