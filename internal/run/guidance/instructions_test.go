package guidance

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
)

// gather reads instructions from files, some of which links give another name.
func gather(t *testing.T, files, links map[string]string) (*Set, error) {
	t.Helper()
	reader := instructionReader{known: map[string]source{}, lookUp: func(name string) (source, bool, error) {
		if path.IsAbs(name) || strings.HasPrefix(name, "..") {
			t.Errorf("%s was read", name)
		}
		realPath := cmp.Or(links[name], name)
		text, found := files[realPath]
		return source{realPath: realPath, content: []byte(text)}, found, nil
	}}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(files)), maps.Keys(links)) {
		if mayGuide(name) && isInstruction(name) {
			reader.known[name], _, _ = reader.lookUp(name)
		}
	}
	always, scoped, err := reader.all()
	return &Set{always: always, scoped: scoped}, err
}

func instructionsFor(t *testing.T, about string, files, links map[string]string) (paths []string, text string) {
	t.Helper()
	set, err := gather(t, files, links)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range set.Instructions(about) {
		paths, text = append(paths, file.Path), text+file.Text+"\n"
	}
	return paths, text
}

func TestImportsAreExpandedOnceAndInsideTheRepository(t *testing.T) {
	got, _ := instructionsFor(t, "", map[string]string{
		"docs/agents.md": "Read @style.md. Then @root.md#top, @../../out, @/etc/passwd, @~/x.md and @missing.",
		"docs/style.md":  "\ufeff@deep/more.md\r\n", "docs/deep/more.md": "@more.md",
		"style.md": "not the one beside the file", "root.md": "beside the link", "etc/passwd": "no", "~/x.md": "no",
		"CLAUDE.md": "@AGENTS.md @docs/style.md", "GEMINI.md": "@AGENTS.md @docs/style.md",
	}, map[string]string{"AGENTS.md": "docs/agents.md"})
	if want := []string{"AGENTS.md", "docs/style.md", "docs/deep/more.md", "root.md", "CLAUDE.md"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCyclesAndLimits(t *testing.T) {
	var many strings.Builder
	for i := range 2 * lookupLimit {
		fmt.Fprintf(&many, "@%d.md\n", i)
	}
	long := strings.Repeat("é", instructionLimit/3)
	for _, c := range []struct {
		files map[string]string
		want  string // in the error
	}{
		{map[string]string{"CLAUDE.md": "@CLAUDE.md"}, ""},
		{map[string]string{"CLAUDE.md": "@AGENTS.md", "AGENTS.md": "See @CLAUDE.md."}, ""},
		{map[string]string{"CLAUDE.md": "@a.md @b.md", "a.md": "A @c.md", "b.md": "B @c.md", "c.md": "C"}, ""},
		{map[string]string{"sub/CLAUDE.md": "@a.md", "sub/a.md": "@CLAUDE.md"}, ""},
		{map[string]string{"CLAUDE.md": "@a.md", "a.md": "@b.md", "b.md": "@a.md"}, "a.md imports b.md, which imports a.md"},
		{map[string]string{"CLAUDE.md": "@a.md", "a.md": "@CLAUDE.md"}, "CLAUDE.md imports a.md, which imports CLAUDE.md"},
		{map[string]string{"AGENTS.md": long, "CLAUDE.md": long}, ""},
		{map[string]string{"AGENTS.md": long + " @a.md", "a.md": long}, "with a.md"},
		{map[string]string{"AGENTS.md": many.String()}, "more than 1000 paths"},
	} {
		if _, err := gather(t, c.files, nil); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%.60q: got %v, want %q", c.files, err, c.want)
		}
	}
}

func TestFoldersInstructionsAreQuotedOrNamed(t *testing.T) {
	half := strings.Repeat("x", scopedLimit/2)
	paths, text := instructionsFor(t, "change b/main.go", map[string]string{
		"a/AGENTS.md": half, "b/AGENTS.md": half, "b/CLAUDE.md": half, "c/CLAUDE.md": "@../shared.md", "shared.md": "SHARED",
		".claude/rules/all.md": "ALL", ".claude/rules/go.md": "---\npaths:\n  - '**/*.go'\n---\nGO",
		"node_modules/x/AGENTS.md": "no", ".claude/skills/x/AGENTS.md": "no",
	}, nil)
	want := []string{".claude/rules/all.md", ".claude/rules/go.md", "b/AGENTS.md", "c/CLAUDE.md", "shared.md", "more files"}
	if !slices.Equal(paths, want) {
		t.Errorf("got %q, want %q", paths, want)
	}
	for _, part := range []string{"under c/.]\nSHARED", "match the `paths`", "- a/AGENTS.md, for files that are under a/"} {
		if !strings.Contains(text, part) {
			t.Errorf("the prompt lacks %q", part)
		}
	}
}
