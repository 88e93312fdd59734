package bounded

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

func TestLimitsAtTheirEdges(t *testing.T) {
	list := func(items int) string { return "[" + strings.Repeat("1,", items-1) + "1]" }
	nest := func(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }
	asJSON := func(text string) error { _, err := StandardizeJSONC([]byte(text)); return err }
	asTOML := func(text string) error { return UnmarshalTOML([]byte(text), new(any)) }
	for _, c := range []struct {
		name  string
		check func(string) error
		text  string
		line  int // of the refusal, or 0
	}{
		{"the longest YAML list", CheckYAML, strings.Repeat("- a-b\n", MaxEntries), 0},
		{"a longer one", CheckYAML, strings.Repeat("-\n", MaxEntries+1), MaxEntries + 1},
		{"one on a line", CheckYAML, list(MaxEntries + 1), 1},
		{"YAML keys", CheckYAML, strings.Repeat("a:\u0085", MaxEntries+1), 1},
		{"YAML documents", CheckYAML, strings.Repeat("---\n", MaxEntries+1), MaxEntries + 1},
		{"YAML directives", CheckYAML, strings.Repeat("%TAG !a! b\n", maxYAMLTags+1), maxYAMLTags + 1},
		{"a megabyte of prose", CheckYAML, "a: |\n" + strings.Repeat("  Read it, then fix it: see http://x.\n", 27_000), 0},
		{"the longest JSON list", asJSON, list(MaxEntries), 0},
		{"a longer one", asJSON, list(MaxEntries + 1), 1},
		{"punctuation in a string", asJSON, `"\"` + list(MaxEntries+1) + `"`, 0},
		{"a list after a backslash", asJSON, `["\\",` + list(MaxEntries) + `]`, 1},
		{"a list after quotes in comments", asJSON, "// \"\n/*/ \" \" */" + list(MaxEntries+1), 2},
		{"the deepest JSON", asJSON, nest(maxJSONDepth), 0},
		{"deeper", asJSON, nest(maxJSONDepth + 1), 1},
		{"the longest TOML list", asTOML, "a=" + list(maxTOMLEntries-1), 0},
		{"a longer one", asTOML, "a=" + list(maxTOMLEntries), 1},
		{"a dotted key", asTOML, strings.Repeat("a.", maxTOMLEntries) + "a=1", 1},
	} {
		err := c.check(c.text)
		passed, refused := errors.AsType[*Error](err)
		if refused && passed.Line != c.line || !refused && (err != nil || c.line != 0) {
			t.Errorf("%s: got %v, want a refusal on line %d", c.name, err, c.line)
		}
	}
}

func FuzzCheckJSON(f *testing.F) {
	for _, seed := range []string{`{"a":["\\",1]}`, `"\`, "/*", "/"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := CheckJSON(data); err != nil && len(data) <= maxJSONDepth {
			t.Errorf("%q is refused: %v", data, err)
		}
		deep := "[" + string(data) + "," + strings.Repeat("[", maxJSONDepth)
		if json.Valid(data) && CheckJSON([]byte(deep)) == nil {
			t.Errorf("%q hides the levels after it", data)
		}
	})
}
