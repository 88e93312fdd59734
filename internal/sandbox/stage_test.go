package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/proc"
)

func TestStageCopiesOnlyWhatIsNeededOfACache(t *testing.T) {
	dir := proc.Resolved(t.TempDir())
	writeFiles(t, dir, "work/a", "cache/m/a/deep/file", "cache/m/b/file", "cache/other/file", "cache/toolchain/go", "secret")
	needs := func(workspace fs.FS) []string {
		entries, _ := fs.ReadDir(workspace, ".")
		return []string{"m/" + entries[0].Name(), "m/absent", "../secret"}
	}
	cache, repo := filepath.Join(dir, "cache"), filepath.Join(dir, "laid-out-after-the-cache")
	lists := func(want string, m Mount) {
		t.Helper()
		var out strings.Builder
		m.Source, m.Needs = cache, needs
		status, err := unmounted{name: None}.Run(t.Context(), Spec{
			Args:    []string{"/bin/sh", "-c", `cat "$1/go"; cd "$0"; find . -type f | sort; : >own`, cache, cache + "/toolchain"},
			Dir:     repo,
			Env:     proc.Env{"PATH=/usr/bin:/bin"},
			Mounts:  []Mount{{Source: filepath.Join(dir, "work"), Target: repo, Access: Writable}, m, {Source: cache + "/toolchain"}},
			Scratch: filepath.Join(dir, "scratch"), Stdout: &out, Stderr: &out,
		})
		if got := strings.Join(strings.Fields(strings.TrimPrefix(out.String(), "cache/toolchain/go")), " "); status != 0 || err != nil || got != want {
			t.Errorf("status %d, %v: got %q, want %q", status, err, got, want)
		}
	}
	upper := filepath.Join(dir, "upper")
	lists("./m/a/deep/file", Mount{Access: Throwaway})
	lists("./m/a/deep/file", Mount{Access: Layered, Upper: upper})
	if err := os.Rename(filepath.Join(dir, "work/a"), filepath.Join(dir, "work/b")); err != nil {
		t.Fatal(err)
	}
	lists("./m/b/file", Mount{Access: Throwaway})
	lists("./m/a/deep/file ./m/b/file ./own", Mount{Access: Layered, Upper: upper})
	lists("./m/a/deep/file ./m/b/file ./own", Mount{Access: Throwaway, Layers: []string{upper}})
}

func TestStageClonesFiles(t *testing.T) {
	if runtime.GOOS != "darwin" {
		t.Skip("only macOS has clonefile")
	}
	dir := t.TempDir()
	writeFiles(t, dir, "original")
	source, err := os.Open(filepath.Join(dir, "original"))
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	path, cloned := cloneFile(source, dir)
	if content, err := os.ReadFile(path); !cloned || string(content) != "original" {
		t.Errorf("cloned: %v, content %q, %v", cloned, content, err)
	}
}
