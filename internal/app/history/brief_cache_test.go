package history

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/run"
)

func TestFrozenBriefsAreRead(t *testing.T) {
	sample, err := os.ReadFile("testdata/briefs-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), briefCache.file)
	if err := privatefs.WriteFile(path, sample); err != nil {
		t.Fatal(err)
	}
	want := run.Brief{
		Status: run.StatusWaiting, Asks: run.AsksApproval, Assurance: run.Tested, Flags: []string{"no_checks"},
		Lines: 3, Unattended: true, On: "6", Race: []string{"7", "8"}, Scores: []int{1, 0},
	}
	stored, usable := briefCache.read(path, "v1 1 1")
	if diff := cmp.Diff(want, stored.Runs["7"]); diff != "" || !usable || stored.Head.Seq != 9 {
		t.Errorf("usable %v, head %v\n%s", usable, stored.Head, diff)
	}
}
