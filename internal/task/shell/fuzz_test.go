package shell

import (
	"encoding/json"
	"testing"
	"unicode/utf8"
)

func FuzzStructuredOutput(f *testing.F) {
	f.Add("\ufeff{\"a\": \"\xff\"}\r\n\n[1]\n")
	f.Add("[1,\n2]")
	f.Fuzz(func(t *testing.T, stdout string) {
		for _, format := range []string{"json", "ndjson"} {
			var r Result
			r.Stdout = stdout
			if r.Parse(format) == nil && (!json.Valid(r.Structured) || !utf8.Valid(r.Structured)) {
				t.Errorf("%q as %s gives %q", stdout, format, r.Structured)
			}
		}
	})
}
