package artifact

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
)

const program = "\x7fELF\x00"

func contentOf(t *testing.T, text string) Content {
	t.Helper()
	content, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestOnlyWhatChecksCreateAndProjectsDoNotCommitIsAnArtifact(t *testing.T) {
	created := map[string]string{}
	for _, name := range []string{
		"test/run", "test/a.tap", "test/a.txt", "out/deep/a.json", "stamp", "config.h", "local.ini", "notes",
		"Cargo.lock", "src/_version.py", "test/__snapshots__/a.snap",
	} {
		created[name] = contentOf(t, "base").Digest
	}
	var known Known
	known.Add(Learn(fstest.MapFS{"test/readme.txt": {}, "src/m.c": {}}, created))

	const nothing = ""
	for _, tc := range []struct {
		why, name, agents, checks string
		want                      bool
	}{
		{"the base's test binary", "test/run", program + "1", program + "2", true},
		{"the same when the build fails", "test/run", program, nothing, true},
		{"a new test's binary", "test/new", program + "1", program + "2", true},
		{"a new test's log", "test/new.log", "1s", "2s", true},
		{"a report like the base's", "test/new.tap", "ok", "ok", true},
		{"a file in the checks' own folder", "out/new.json", "{}", "{}", true},
		{"a file that differs each time", "stamp", "Monday", "Tuesday", true},
		{"source that the base does not commit either", "src/_version.py", "base", "base", true},

		{"a binary that was added as a fixture", "test/sample", program, nothing, false},
		{"a log that was added as a fixture", "test/sample.log", "x", nothing, false},
		{"a script where the base builds a binary", "test/run", "#!/bin/sh", nothing, false},
		{"a hand-written file in the checks' folder", "out/README", "x", nothing, false},
		{"a default that was edited", "notes", "mine", "base", false},
		{"an edited header", "config.h", "mine", "other", false},
		{"edited settings", "local.ini", "mine", "other", false},
		{"a kind of file that the base commits too", "test/new.txt", "x", "x", false},
		{"a snapshot", "test/__snapshots__/a.snap", "base", "base", false},
		{"a golden file", "test/new.golden.log", "x", "x", false},
		{"recorded test data", "testdata/new.log", "x", "x", false},
		{"a lock file", "Cargo.lock", "base", "base", false},
		{"new generated source", "src/api_pb2.py", "x", "x", false},
	} {
		content, digest := contentOf(t, tc.agents), ""
		if tc.checks != nothing {
			digest = contentOf(t, tc.checks).Digest
		}
		if got := known.Suspects(tc.name, content.Compiled) && known.Confirms(tc.name, content, digest); got != tc.want {
			t.Errorf("%s: %s is an artifact: %v", tc.why, tc.name, got)
		}
	}
}

func TestDigestsStayInTheirFolderAndOpenNoPipe(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	for _, err := range []error{
		os.WriteFile(filepath.Join(outside, "file"), []byte("x"), 0o600),
		os.Symlink(outside, filepath.Join(dir, "link")),
		syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	got := Digests(dir, []string{"link", "link/file", "pipe", "missing"})
	if len(got) != 1 || got["link"] != contentOf(t, outside).Digest {
		t.Errorf("got %v, want only the link's own target", got)
	}
}
