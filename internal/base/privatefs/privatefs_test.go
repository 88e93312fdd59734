package privatefs

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(path string) error {
	file, err := Open(path, os.O_WRONLY|os.O_TRUNC)
	if err != nil {
		return err
	}
	return file.Close()
}

func TestOnlyTheOwnerHasAccess(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	top := filepath.Join(t.TempDir(), "state")
	must(t, os.Mkdir(top, 0o755))
	for _, name := range []string{"replaced", "reopened"} {
		must(t, os.WriteFile(filepath.Join(top, name), nil, 0o644))
	}
	must(t, WriteFile(filepath.Join(top, "replaced"), nil))
	must(t, create(filepath.Join(top, "reopened")))
	must(t, WriteFile(filepath.Join(top, "a/b/written"), nil))
	must(t, create(filepath.Join(top, "c/opened")))

	files := 0
	must(t, filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
		must(t, err)
		want := fs.ModeDir | 0o700
		if !info.IsDir() {
			want, files = 0o600, files+1
		}
		if info.Mode() != want {
			t.Errorf("%s is %v", path, info.Mode())
		}
		return nil
	}))
	if files != 4 {
		t.Errorf("%d files, want 4", files)
	}
}

func TestUnsafeDestinationIsRefused(t *testing.T) {
	top, elsewhere := t.TempDir(), t.TempDir()
	in := func(name string) string { return filepath.Join(top, name) }
	target := filepath.Join(elsewhere, "file")
	must(t, os.WriteFile(target, []byte("theirs"), 0o600))
	must(t, os.Symlink(target, in("link")))
	must(t, os.Symlink(filepath.Join(elsewhere, "absent"), in("dangling")))
	must(t, os.Symlink(elsewhere, in("linked")))
	must(t, syscall.Mkfifo(in("fifo"), 0o600))
	must(t, os.Mkdir(in("open"), 0o700))
	must(t, os.Chmod(in("open"), 0o777))
	names := []string{"link", "dangling", "linked/file", "fifo", "open/file"}
	if os.Geteuid() == 0 {
		must(t, os.Mkdir(in("foreign"), 0o700))
		must(t, os.Chown(in("foreign"), 65534, 65534))
		names = append(names, "foreign/file")
	}
	for _, name := range names {
		for _, err := range []error{WriteFile(in(name), nil), create(in(name))} {
			if !fault.Is(err, fault.UnsafePath) {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
	data, _ := os.ReadFile(target)
	if entries, _ := os.ReadDir(elsewhere); string(data) != "theirs" || len(entries) != 1 {
		t.Errorf("a write followed a symlink: %q, %v", data, entries)
	}
}

func TestRemoveAllOpensShutFolders(t *testing.T) {
	top := filepath.Join(t.TempDir(), "top")
	must(t, WriteFile(filepath.Join(top, "a/b/file"), nil))
	must(t, os.Chmod(filepath.Join(top, "a/b"), 0o500))
	must(t, os.Chmod(filepath.Join(top, "a"), 0))
	must(t, RemoveAll(top))
	if _, err := os.Lstat(top); err == nil {
		t.Error("it is still there")
	}
}
