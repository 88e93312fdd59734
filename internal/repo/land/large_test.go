package land

import (
	"strings"
	"testing"
)

func TestALargeBinaryFileIsNotLoadedUnderTextAuto(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{".gitattributes": "* text=auto eol=crlf\n"})
	binary := strings.Repeat("\x00\n", largeFile)
	tree := f.candidate(files{"d/large": binary, "small": "1\n"})
	// Git then refuses to allocate as much as the file.
	f.location = []string{"GIT_ALLOC_LIMIT=8m"}
	must(t, f.Apply(t.Context(), f.tree, tree))
	if found := readFiles(t, f.root); found["d/large"] != binary || found["small"] != "1\r\n" {
		t.Errorf("got %d bytes and %q", len(found["d/large"]), found["small"])
	}
}
