package testmemory

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/check"
)

func TestRecordsCoverOnlyTheirTests(t *testing.T) {
	store, now := Store{dir: filepath.Join(t.TempDir(), "tests", "repo")}, time.Now()
	of, one, other := check.Result{Command: "make test"}, check.Test{Name: "one"}, check.Test{Name: "other"}
	if err := store.AddFlaky(of, one, now); err != nil {
		t.Fatal(err)
	}
	if !store.Flaky(of, one, now) || store.Flaky(of, other, now) || store.Flaky(of, one, now.Add(flakyLife)) {
		t.Error("only the recorded test is flaky, and only for a while")
	}
	frozen, err := os.ReadFile("testdata/waived-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(store.file(waived, of, one), frozen, 0o600); err != nil {
		t.Fatal(err)
	}
	if got := store.Waiver(of, []check.Test{one}); got != "needs a GPU" {
		t.Errorf("the frozen waiver reads as %q", got)
	}
	if got := store.Waiver(of, []check.Test{one, other}); got != "" {
		t.Errorf("a test without a waiver was waived: %q", got)
	}
}
