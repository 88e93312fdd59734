package yamldoc

import (
	"errors"
	"testing"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a: &a [1, {b: c}]\nd: *a\n---\n", "a: &a [*a]", "```yaml\n\ta: ! b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := Parse(text)
		if _, placed := errors.AsType[*Error](err); err != nil && !placed {
			t.Errorf("%q fails with no line: %v", text, err)
		}
	})
}
