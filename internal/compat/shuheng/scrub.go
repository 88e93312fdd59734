package shuheng

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/safetext"
)

// hiddenPath stands in for an absolute path outside the repository.
const hiddenPath = "[path]"

// The parts of a scrubber's pattern.
const (
	// unspaced is a letter of a script that is written without spaces.
	unspaced = `[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]`
	// notAPath is a web address up to its host, a closing tag, or a slash between two such letters.
	notAPath = `https?://[\w.@-]+|</[A-Za-z][\w-]*>|` + unspaced + `/` + unspaced
	// pathLead comes before an absolute path: anything but the end of a name, or else
	// an escape, an option such as -I, emphasis, or an unspaced letter.
	pathLead = `^|[^\pL\pM\pN_./)}-]|\\[nrt]|(?:^|[^\pL\pN_./-])(?:--?[A-Za-z]*|_+)|` + unspaced
	pathRest = "[^\\s\\p{Z}\"'`<>|,;:*()\\[\\]{}，。、；：）]*"
)

// A scrubber takes the machine's paths out of text. It goes by their shape, so
// it also takes whatever only looks like one, such as the route /api/users.
type scrubber struct {
	root    string
	folders []string // longest first
	pattern *regexp.Regexp
}

// newScrubber is told the user's folders, since a shape cannot tell where a path with a space ends.
func newScrubber(root string, others []string) scrubber {
	s := scrubber{root: root}
	for _, folder := range append(others, root) {
		folder = filepath.Clean(folder)
		if filepath.IsAbs(folder) && folder != "/" {
			s.folders = append(s.folders, strings.ToValidUTF8(folder, "\ufffd"))
		}
	}
	slices.SortFunc(s.folders, func(a, b string) int { return len(b) - len(a) })
	var starts strings.Builder
	for _, folder := range s.folders {
		starts.WriteString(regexp.QuoteMeta(folder) + "|")
	}
	s.pattern = regexp.MustCompile(
		notAPath + `|(?:` + pathLead + `)((?:` + starts.String() + `~?/+[\pL\pN_.@~$%+-])` + pathRest + `)`,
	)
	return s
}

// scrub makes the paths in the repository relative, and hides all others.
func (s scrubber) scrub(text string) string {
	text = s.replace(safetext.Text(text), s.relative)
	for _, folder := range s.folders {
		if strings.Count(folder, "/") > 1 { // unlike /root, it is no part of a relative path by chance
			text = strings.ReplaceAll(text, folder, hiddenPath)
		}
	}
	// What follows a hidden folder, or hid behind a relative path, is a path again.
	text = s.replace(text, func(string) string { return hiddenPath })
	return strings.ReplaceAll(text, hiddenPath+hiddenPath, hiddenPath)
}

func (s scrubber) relative(path string) string {
	if inside, err := filepath.Rel(s.root, path); err == nil && s.root != "" && filepath.IsLocal(inside) {
		return inside
	}
	return hiddenPath
}

func (s scrubber) replace(text string, with func(path string) string) string {
	var out strings.Builder
	done := 0
	for _, match := range s.pattern.FindAllStringSubmatchIndex(text, -1) {
		if start := match[2]; start >= 0 {
			path := strings.TrimRight(text[start:match[3]], ".!?") // the sentence's own
			out.WriteString(text[done:start] + with(path))
			done = start + len(path)
		}
	}
	return out.String() + text[done:]
}
