package mention

import (
	"slices"
	"strings"
	"testing"
)

var importSamples = map[string][]string{
	"@a.md\nSee @b/c.md, and (@d) or **@e**":       {"a.md", "b/c.md,", "d)", "e**"},
	`@my\ notes.md`:                                {"my notes.md"},
	`x@example.com \@a`:                            nil,
	"`@a` ``x ` @b`` @c `x\n@d` @e":                {"c", "e"},
	"a ` stray\n\n@a `":                            {"a"},
	"- a ` stray\n- @a `":                          {"a"},
	"```sh\n@a\n~~~\n@b\n```\n@c":                  {"c"},
	"````\n```\n@a\n```\n````\n@b":                 {"b"},
	"~~~\n@a":                                      nil,
	"- ```\n  @a\n  ```\n> ```\n> @b\n> ```\n> @c": {"c"},
	"``` x ``` @a":                                 {"a"},
	"text\n\n    @a\n\n- item\n\n    @b":           {"b"},
	"<!-- @a\n\n@b --> @c `<!--` @d -->":           {"c", "d"},
}

func TestImportsAreFoundOutsideCode(t *testing.T) {
	for text, want := range importSamples {
		var got []string
		for _, found := range Find(text) {
			got = append(got, found.Path)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q imports %q, not %q", text, got, want)
		}
	}
}

func FuzzImports(f *testing.F) {
	for text := range importSamples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, found := range Find(text) {
			if found.Path == "" || strings.ContainsAny(found.Path, "\x00\n") {
				t.Errorf("imports %q", found.Path)
			}
			if !strings.HasPrefix(text[found.At:], "@"+strings.ReplaceAll(found.Path, " ", `\ `)) {
				t.Errorf("%q is not at offset %d", found.Path, found.At)
			}
		}
		if !strings.Contains(text, "~~~") && Find("~~~\n"+text) != nil {
			t.Error("a fenced block imports")
		}
	})
}
