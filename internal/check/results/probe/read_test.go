package probe

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

const (
	startLine = `{"event":"start","runner":"pytest"}` + "\n"
	testLine  = `{"event":"test","file":"/tree/a.py","name":"a[/tree/x]","status":"passed"}` + "\n"
	endLine   = `{"event":"end"}` + "\n"
)

func TestABadReportIsNotCounted(t *testing.T) {
	text := func(content string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(content), 0o600) }
	}
	for name, write := range map[string]func(string) error{
		"empty":          text(""),
		"truncated":      text(startLine + testLine[:30]),
		"no start":       text(testLine + endLine),
		"two starts":     text(startLine + startLine + endLine),
		"unknown status": text(startLine + strings.Replace(testLine, "passed", "fine", 1) + endLine),
		"long line":      text(startLine + strings.Repeat(" ", maxLine) + endLine),
		"unreadable":     text(startLine + `{"event":"unreadable"}` + "\n" + endLine),
		"pipe":           func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"link":           func(path string) error { return os.Symlink(os.DevNull, path) },
		"huge": func(path string) error {
			if err := text(startLine)(path); err != nil {
				return err
			}
			return os.Truncate(path, maxBytes+1)
		},
	} {
		dir := t.TempDir()
		if err := write(filepath.Join(dir, "1.jsonl")); err != nil {
			t.Fatal(err)
		}
		if runs, err := Read(dir, "/tree"); err == nil || runs != nil {
			t.Errorf("%s: got %v, %v", name, runs, err)
		}
	}
}

func TestNamesDoNotDependOnWhereTheTreeIs(t *testing.T) {
	run, err := parse(strings.NewReader(startLine+testLine+endLine), tree{"/tree"})
	if err != nil || len(run.Tests) != 1 || run.Tests[0].Name != "a[x]" || run.Tests[0].Suite != "a.py" {
		t.Errorf("got %v, %v", run, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(startLine + testLine + endLine)
	f.Add(startLine + `{"event":"unbuilt","file":"/tree/../b.py"}`)
	f.Fuzz(func(t *testing.T, report string) {
		run, err := parse(strings.NewReader(report), tree{"/tree"})
		if (err != nil || run.Runner == "") && (run.Finished || run.Tests != nil) {
			t.Fatalf("an unusable report gave %v", run)
		}
		if run.Runner != "" && run.Finished == (len(run.Unfinished) > 0) {
			t.Fatalf("finished and unfinished disagree: %v", run)
		}
		for _, test := range run.Tests {
			if test.Name == "" || !slices.Contains(statuses, test.Status) ||
				test.File != "" && !filepath.IsLocal(test.File) {
				t.Fatalf("bad test %v", test)
			}
		}
	})
}
