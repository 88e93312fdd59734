// Package bounded limits how many entries a document has, before it is parsed. A parser
// spends up to a kilobyte on an entry that takes two bytes to write, so a limit on size is not enough.
package bounded

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

const (
	// MaxEntries is how many keys and list items a document may have.
	MaxEntries = 100_000
	// maxTOMLEntries is lower, since that parser compares each key with every earlier one.
	maxTOMLEntries = 20_000
	// maxYAMLTags is far lower, since the parser compares each %TAG directive with every earlier one.
	maxYAMLTags = 1_000
	// quotesInEntry is what a quoted key and a quoted value take.
	quotesInEntry = 4
	// maxJSONDepth leaves room for a manifest or a schema inside a message.
	maxJSONDepth = 128
)

// An Error says on which line a document passes a limit. The caller names the document.
type Error struct {
	Line    int
	Problem string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

func errorAfter(read string, format string, limit int) error {
	return &Error{Line: 1 + strings.Count(read, "\n"), Problem: fmt.Sprintf(format, limit)}
}

const tooMany = "more than the limit of %d keys and list items"

// CheckYAML counts the punctuation that can start an entry. Only a parser
// can tell where YAML's strings end, so what is inside them counts too.
func CheckYAML(text string) error {
	entries, tags, quotes := 0, 0, 0
	for i := range len(text) {
		switch text[i] {
		case '%':
			if strings.HasPrefix(text[i:], "%TAG") {
				tags++
			}
			if tags > maxYAMLTags {
				return errorAfter(text[:i], "more than the limit of %d %%TAG directives", maxYAMLTags)
			}
		case '\'', '"':
			quotes++
		case '&', '*', '!':
			quotes += 2
		case ',', '[', '{':
			entries++
		case ':', '-', '?':
			if i+1 == len(text) || text[i+1] <= ' ' || text[i+1] > '~' { // some line breaks are not ASCII
				entries++
			}
		}
		// The parser reads a whole line of strings, anchors or tags before it misses the punctuation between them.
		if entries > MaxEntries || quotes > MaxEntries*quotesInEntry {
			return errorAfter(text[:i], tooMany, MaxEntries)
		}
	}
	return nil
}

// CheckJSON counts the entries and levels of JSON, which may have comments. It does not check the syntax.
func CheckJSON(data []byte) error { return CheckJSONWithin(data, maxJSONDepth) }

// CheckJSONWithin is CheckJSON for a format that has its own limit on levels.
func CheckJSONWithin(data []byte, levels int) error {
	entries, depth := 0, 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i += stringLength(data[i:]) - 1
		case '/':
			i += commentLength(data[i:]) - 1
		case ',':
			entries++
		case '[', '{':
			entries++
			depth++
		case ']', '}':
			depth--
		}
		switch {
		case entries > MaxEntries:
			return errorAfter(string(data[:i]), tooMany, MaxEntries)
		case depth > levels:
			return errorAfter(string(data[:i]), "nested deeper than the limit of %d levels", levels)
		}
	}
	return nil
}

// stringLength measures the string at the start of data, with its quotes.
func stringLength(data []byte) int {
	for i := 1; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(data)
}

// commentLength measures the comment at the start of data. A slash alone has the length 1.
func commentLength(data []byte) int {
	var end string
	switch {
	case bytes.HasPrefix(data, []byte("//")):
		end = "\n"
	case bytes.HasPrefix(data, []byte("/*")):
		end = "*/"
	default:
		return 1
	}
	_, rest, _ := bytes.Cut(data[2:], []byte(end))
	return len(data) - len(rest)
}

// ParseJSONC is hujson.Parse within the limits.
func ParseJSONC(data []byte) (hujson.Value, error) {
	if err := CheckJSON(data); err != nil {
		return hujson.Value{}, err
	}
	return hujson.Parse(data)
}

// StandardizeJSONC is hujson.Standardize within the limits.
func StandardizeJSONC(data []byte) ([]byte, error) {
	if err := CheckJSON(data); err != nil {
		return data, err
	}
	return hujson.Standardize(data)
}

// UnmarshalTOML is toml.Unmarshal within the limits. It counts punctuation as CheckYAML does.
func UnmarshalTOML(data []byte, to any) error {
	entries := 0
	for i, b := range data {
		if strings.IndexByte(",[{=.", b) >= 0 {
			entries++
		}
		if entries > maxTOMLEntries {
			return errorAfter(string(data[:i]), tooMany, maxTOMLEntries)
		}
	}
	return toml.Unmarshal(data, to)
}
