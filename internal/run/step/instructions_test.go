package step

import (
	"cmp"
	"fmt"
	"path"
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
		if got := importsOf(text); !slices.Equal(got, want) {
			t.Errorf("%q imports %q, not %q", text, got, want)
		}
	}
}

func FuzzImports(f *testing.F) {
	for text := range importSamples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, written := range importsOf(text) {
			if written == "" || strings.ContainsAny(written, "\x00\n") {
				t.Errorf("imports %q", written)
			}
		}
		if !strings.Contains(text, "~~~") && importsOf("~~~\n"+text) != nil {
			t.Error("a fenced block imports")
		}
	})
}

func gather(t *testing.T, files, links map[string]string) (paths []string, size int) {
	t.Helper()
	realPath := func(name string) (string, error) { return cmp.Or(links[name], name), nil }
	reader := instructionReader{realPath: realPath, read: func(name string) ([]byte, bool, error) {
		if path.IsAbs(name) || strings.HasPrefix(name, "..") {
			t.Errorf("%s was read", name)
		}
		text, found := files[cmp.Or(links[name], name)]
		return []byte(text), found, nil
	}}
	gathered, err := reader.all()
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range gathered {
		paths, size = append(paths, file.Path), size+len(file.Text)
	}
	return paths, size
}

func TestImportsAreExpandedOnceAndInsideTheRepository(t *testing.T) {
	got, _ := gather(t, map[string]string{
		"docs/agents.md": "Read @style.md. Then @root.md#top, @../../out, @/etc/passwd, @~/x.md and @missing.",
		"docs/style.md":  "\ufeff@deep/more.md\r\n", "docs/deep/more.md": "@../style.md @../../CLAUDE.md",
		"style.md": "not the one beside the file", "root.md": "beside the link", "etc/passwd": "no", "~/x.md": "no",
		"CLAUDE.md": "@AGENTS.md", "GEMINI.md": "@AGENTS.md",
	}, map[string]string{"AGENTS.md": "docs/agents.md"})
	if want := []string{"AGENTS.md", "docs/style.md", "docs/deep/more.md", "CLAUDE.md", "root.md"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestImportsKeepToTheLimits(t *testing.T) {
	files := map[string]string{}
	for i := range 3 * importLimit {
		files["AGENTS.md"] += fmt.Sprintf("@%d.md\n", i)
		files[fmt.Sprintf("%d.md", i)] = fmt.Sprint(i, strings.Repeat("é", 10_000))
	}
	if paths, size := gather(t, files, nil); len(paths) > importLimit+1 || size < instructionLimit || size > instructionLimit+100*len(paths) {
		t.Errorf("%d files, of %d bytes", len(paths), size)
	}
}
