package patch_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/repo/patch"
)

const sample = `diff --git "a/caf\303\251 b/x" "b/caf\303\251 b/x"
index 1111111..2222222 100644
--- "a/caf\303\251 b/x"
+++ "b/caf\303\251 b/x"
@@ -7,2 +9,2 @@ func f()
 same
--- a comment
+++ b/not a header
\ No newline at end of file
diff --git a/old name b/new
similarity index 100%
rename from old name
rename to new
diff --git a/logo.png b/logo.png
new file mode 100755
Binary files /dev/null and b/logo.png differ
`

func TestLinesKeepTheirFilesAndNumbers(t *testing.T) {
	want := []patch.File{
		{Path: "café b/x", Added: 1, Removed: 1, Lines: []patch.Line{
			{Kind: patch.Hunk, Text: "@@ -7,2 +9,2 @@ func f()"},
			{Kind: patch.Unchanged, Old: 7, New: 9, Text: "same"},
			{Kind: patch.Removed, Old: 8, Text: "-- a comment"},
			{Kind: patch.Added, New: 10, Text: "++ b/not a header"},
			{Kind: patch.Remark, Text: `\ No newline at end of file`},
		}},
		{Path: "new", Status: "renamed from old name"},
		{Path: "logo.png", Status: "added, executable", Lines: []patch.Line{{Kind: patch.Remark, Text: "binary content, not shown"}}},
	}
	if diff := cmp.Diff(want, patch.Parse(sample)); diff != "" {
		t.Error(diff)
	}
}

// Whatever a file holds, it stays the added lines of that one file.
func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add("\n\n@\ndiff --git \n+")
	f.Fuzz(func(t *testing.T, content string) {
		patch.Parse(content)
		lines := strings.Split(content, "\n")
		files := patch.Parse("diff --git a/f b/f\n@@ -0,0 +1 @@\n+" + strings.Join(lines, "\n+") + "\n")
		if len(files) != 1 || files[0].Added != len(lines) {
			t.Fatalf("got %+v", files)
		}
		for i, line := range files[0].Lines[1:] {
			if line != (patch.Line{Kind: patch.Added, New: i + 1, Text: lines[i]}) {
				t.Fatalf("line %d is %+v", i+1, line)
			}
		}
	})
}
