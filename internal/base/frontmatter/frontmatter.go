// Package frontmatter reads the YAML at the top of a Markdown file, as leniently as agent CLIs do.
package frontmatter

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/yamldoc"
)

var (
	closingLine = lazyregexp.New(`(?m)^---[ \t]*$\n?`)
	keyLine     = lazyregexp.New(`(?m)^([\w-]+):(?:[ \t]|$)`)
)

// A Field is one key at the top level, with its value as YAML decodes it.
type Field struct {
	Key   string
	Value any
}

// Split divides text, whose lines end in LF. Any text that starts with three
// dashes has front matter, which is empty if nothing closes it.
func Split(text string) (header, body string, found bool) {
	trimmed := strings.TrimLeft(text, " \t\r\n\uFEFF")
	if !strings.HasPrefix(trimmed, "---") {
		return "", text, false
	}
	_, rest, _ := strings.Cut(trimmed, "\n")
	at := closingLine().FindStringIndex(rest)
	if at == nil {
		return "", rest, true
	}
	return rest[:at[0]], rest[at[1]:], true
}

// Fields lists the fields of a header, each key once. A value that is not valid
// YAML, such as a description with a colon in it, is taken as plain text.
func Fields(header string) []Field {
	fields, ok := parse(header)
	if !ok {
		fields = parseEach(header)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(fields, func(field Field) bool {
		again := seen[field.Key]
		seen[field.Key] = true
		return again
	})
}

func parseEach(header string) (fields []Field) {
	keys := keyLine().FindAllStringSubmatchIndex(header, -1)
	for i, at := range keys {
		end := len(header)
		if i+1 < len(keys) {
			end = keys[i+1][0]
		}
		parsed, ok := parse(header[at[0]:end])
		if !ok {
			parsed = []Field{{Key: header[at[2]:at[3]], Value: strings.TrimSpace(header[at[1]:end])}}
		}
		fields = append(fields, parsed...)
	}
	return fields
}

func parse(text string) (fields []Field, ok bool) {
	top, err := yamldoc.Parse(text)
	if err != nil || top == nil || top.Kind != yaml.MappingNode {
		return nil, false
	}
	for pair := range slices.Chunk(top.Content, 2) {
		field := Field{Key: pair[0].Value}
		if pair[1].Decode(&field.Value) != nil {
			return nil, false
		}
		fields = append(fields, field)
	}
	return fields, true
}
