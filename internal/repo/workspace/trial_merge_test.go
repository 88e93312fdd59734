package workspace

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo/git"
)

func TestMergesNeedNoStdinOption(t *testing.T) {
	ctx, r, bin := t.Context(), &Repo{dir: t.TempDir()}, t.TempDir()
	path := os.Getenv("PATH")
	r.store = git.Private(proc.Env{"PATH=" + path}, r.Store())
	if err := r.store.Run(ctx, "init", "-q", "--bare"); err != nil {
		t.Fatal(err)
	}
	treeOf := func(text string) string {
		blob := must(writeObject(ctx, r.store, "blob", text))
		return must(r.store.Stdin(strings.NewReader("100644 blob "+blob+"\ta\n")).Line(ctx, "mktree"))
	}
	base := treeOf("1\n2\n3\n")
	merges := []Merge{
		{Base: base, Tree: treeOf("x\n2\n3\n"), Onto: treeOf("y\n2\n3\n")},
		{Base: base, Tree: treeOf("x\n2\n3\n"), Onto: treeOf("1\n2\ny\n")},
	}
	want := must(r.mergeAll(ctx, r.store, merges))
	if len(want[0].Conflicts) != 1 || want[1].Tree != treeOf("x\n2\ny\n") {
		t.Fatalf("got %v", want)
	}

	old := "#!/bin/sh\ncase \"$*\" in *'merge-tree --stdin'*) exit 129;; esac\nexec " +
		must(exec.LookPath("git")) + ` "$@"`
	// Sh writes it, since a file that we hold open cannot be run while another test forks.
	write := []string{"/bin/sh", "-c", `echo "$1" >"$2" && chmod +x "$2"`, "sh", old, filepath.Join(bin, "git")}
	if err := proc.Run(ctx, proc.Command{Args: write, Dir: bin, Env: proc.Env{"PATH=" + path}}); err != nil {
		t.Fatal(err)
	}
	got, err := r.mergeAll(ctx, git.Private(proc.Env{"PATH=" + bin + ":" + path}, r.Store()), merges)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("with the options of git 2.38: got %v, %v; want %v", got, err, want)
	}
}
