package privatefs

import (
	"os"
	"path/filepath"
	"testing"
)

func TestNewScratchRemovesOnlyAbandonedFolders(t *testing.T) {
	parent := t.TempDir()
	create := func() *Scratch {
		s, err := NewScratch(parent, "test-")
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	used, abandoned, other := create(), create(), filepath.Join(parent, "other")
	t.Cleanup(func() { _ = used.Remove() })
	abandoned.lock.Close()
	if err := os.Mkdir(other, 0o700); err != nil {
		t.Fatal(err)
	}
	next := create()
	t.Cleanup(func() { _ = next.Remove() })
	for dir, want := range map[string]bool{used.Dir: true, other: true, abandoned.Dir: false} {
		if _, err := os.Stat(dir); (err == nil) != want {
			t.Errorf("%s: %v", dir, err)
		}
	}
}
