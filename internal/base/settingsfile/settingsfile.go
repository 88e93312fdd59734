// Package settingsfile takes the credentials out of the settings files of package
// managers and build tools, and puts them back into an edited copy. It goes by
// the names of settings and the shapes of values, so a short secret under an
// ordinary name is not found.
package settingsfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/safetext"
)

const (
	// Version changes with what Scrub gives. Whatever is cached from it must be keyed by this.
	Version = "2"
	// MaxSize bounds a file that Scrub reads.
	MaxSize = 1 << 20

	byteOrderMark = "\uFEFF"
)

// A field is a value or a comment, with its place in the file.
type field struct {
	key   []string // the outermost name first; none for a comment
	value string   // without quotes and escapes
	// start and end are of the value as written, inside any quotes. They are equal if the place is not known.
	start, end int
	empty      string // what stands for no value there
	secret     bool   // by the format's own rules, whatever its name
}

// A parser lists the fields of a file. It reports false if the file is not in its format.
type parser func(text string) ([]field, bool)

// Scrub returns a settings file with every credential empty. The other bytes and the number of lines stay
// as they are. It reports false if it cannot tell where the credentials are, and then nothing may be shown.
func Scrub(name, text string) (shown string, ok bool) {
	parse := parserFor(name)
	if parse == nil || len(text) > MaxSize {
		return "", false
	}
	if strings.ContainsRune(text, 0) { // UTF-16, as Windows saves it, is shown only if nothing has to go
		decoded, err := safetext.Decode([]byte(text))
		if err != nil {
			return "", false
		}
		if shown, ok = Scrub(name, decoded); !ok || shown != decoded {
			return "", false
		}
		return text, true
	}
	body := strings.TrimPrefix(text, byteOrderMark)
	if shown, ok = scrub(parse, body); !ok {
		return "", false
	}
	if shown != body { // a removal must not have broken the syntax, nor brought something else to light
		again, ok := scrub(parse, shown)
		if !ok || again != shown || len(lines(shown)) != len(lines(body)) {
			return "", false
		}
	}
	return text[:len(text)-len(body)] + shown, true
}

func scrub(parse parser, text string) (string, bool) {
	fields, ok := parse(text)
	if !ok {
		return "", false
	}
	slices.SortStableFunc(fields, func(a, b field) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for _, f := range fields {
		clean := f.withoutCredentials()
		if clean == f.value {
			continue
		}
		if f.start == f.end || f.start < done {
			return "", false
		}
		written := text[f.start:f.end]
		if clean == "" || written != f.value { // with escapes, no part of the value has a known place
			clean = f.empty + lineBreaks(written)
			if f.end == len(text) && strings.HasSuffix(clean, "\n") && !strings.HasSuffix(text, "\n") {
				clean += " " // so that the last line is still one
			}
		}
		out.WriteString(text[done:f.start] + clean)
		done = f.end
	}
	return withoutTokens(out.String() + text[done:]), true // a key can be an address too
}

// lineBreaks returns only the line endings of text.
func lineBreaks(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\r' {
			return r
		}
		return -1
	}, text)
}
