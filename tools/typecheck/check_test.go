package main

import (
	"maps"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/landrail/landrail/internal/testenv"
)

func TestWhatOnlyLinuxHasIsAnErrorOnAMac(t *testing.T) {
	testenv.Program(t, "go")
	text := func(s string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(s)} }
	sound := fstest.MapFS{
		"go.mod":             text("module example.test\ngo 1.26\n"),
		"low/low.go":         text("package low\nfunc Both() {}"),
		"low/low_linux.go":   text("package low\nfunc Linux() {}"),
		"low/export_test.go": text("package low\nfunc ForTests() {}"),
		"low/low_test.go":    text("package low_test\nimport \"example.test/low\"\nvar _ = low.ForTests"),
		"high/high.go":       text("package high\nimport \"example.test/low\"\nfunc F() { low.Both() }"),
	}
	for _, c := range []struct{ file, source, want string }{
		{"high/more.go", "package high", ""},
		{"high/more_linux.go", "package high\nfunc G() { absent() }", ""},
		{"high/more_darwin.go", "package high\nfunc G() { absent() }", "undefined: absent"},
		{"high/more.go", "package high\nimport \"example.test/low\"\nfunc G() { low.Linux() }", "undefined: low.Linux"},
		{"high/more.go", "package high\nimport \"syscall\"\nfunc G() { syscall.Gettid() }", "undefined: syscall.Gettid"},
		{"low/more_test.go", "package low\nfunc g() { Linux() }", "undefined: Linux"},
		{"low/more_test.go", "package low_test\nimport \"example.test/low\"\nfunc g() { low.Linux() }", "undefined: low.Linux"},
	} {
		dir, files := t.TempDir(), maps.Clone(sound)
		files[c.file] = text(c.source)
		if err := os.CopyFS(dir, files); err != nil {
			t.Fatal(err)
		}
		err := check(t.Context(), target{"darwin", "arm64"}, dir, []string{"./..."})
		if (err == nil) != (c.want == "") || err != nil && !strings.HasSuffix(err.Error(), c.want) {
			t.Errorf("%s with %q: got %v, want %q", c.file, c.source, err, c.want)
		}
	}
}
