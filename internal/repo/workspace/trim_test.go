package workspace

import (
	"os"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/git"
)

func TestTrimDropsOneHunk(t *testing.T) {
	ctx, r := t.Context(), &Repo{dir: t.TempDir()}
	r.store = git.Private(proc.Env{"PATH=" + os.Getenv("PATH")}, r.Store())
	if err := r.store.Run(ctx, "init", "-q", "--bare"); err != nil {
		t.Fatal(err)
	}
	treeOf := func(first, last string) string {
		blob, err := writeObject(ctx, r.store, "blob", first+strings.Repeat("same\n", 9)+last)
		if err != nil {
			t.Fatal(err)
		}
		tree, err := r.store.Stdin(strings.NewReader("100755 blob "+blob+"\ta\n")).Line(ctx, "mktree")
		if err != nil {
			t.Fatal(err)
		}
		return tree
	}
	base, tree := treeOf("top\n", "end"), treeOf("new\ntop too\n", "last\n")
	top := repo.Hunk{Path: "a", OldStart: 1, OldLines: 4, NewStart: 1, NewLines: 5}
	end := repo.Hunk{Path: "a", OldStart: 8, OldLines: 4, NewStart: 9, NewLines: 4}
	for want, hunks := range map[string][]repo.Hunk{
		treeOf("top\n", "last\n"):       {top},
		treeOf("new\ntop too\n", "end"): {end},
		base:                            {end, top},
	} {
		if got, err := r.Trim(ctx, "1", base, tree, nil, hunks); got != want || err != nil {
			t.Errorf("without %v: got %s, %v; want %s", hunks, got, err, want)
		}
	}
	top.NewLines++
	if _, err := r.Trim(ctx, "1", base, tree, nil, []repo.Hunk{top}); !fault.Is(err, fault.InvalidInput) {
		t.Errorf("a hunk that the diff lacks: got %v", err)
	}
}
