package allowance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
)

// storeWith returns a store that holds the frozen sample of version 1, after an edit.
func storeWith(t *testing.T, old, replacement string) Store {
	t.Helper()
	store := For(config.Paths{State: filepath.Join(t.TempDir(), "state")}, "repos/a")
	sample, err := os.ReadFile("testdata/1.json")
	if err == nil {
		text := strings.Replace(string(sample), old, replacement, 1)
		err = privatefs.WriteFile(filepath.Join(store.dir, "z.json"), []byte(text))
	}
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func TestAnswersAddUp(t *testing.T) {
	store := storeWith(t, "", "")
	want := []check.Need{
		{Kind: check.EmptyFile, Name: ".env"},
		{Kind: check.Fixture, Name: "test/a.pem", Digest: "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"},
		{Kind: check.Build, Name: "npm run build"},
	}
	if err := store.Add(want[:2]); err != nil {
		t.Fatal(err)
	}
	if got, err := store.List(); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestUnreadableAnswerIsRefusedUntilWithdrawn(t *testing.T) {
	for version, code := range map[string]fault.Code{":2,": fault.FormatTooNew, ":": fault.RepoUntrusted} {
		store := storeWith(t, ":1,", version)
		if _, err := store.List(); !fault.Is(err, code) {
			t.Errorf("got %v, want %s", err, code)
		}
		had, err := store.Withdraw()
		if left, listErr := store.List(); !had || err != nil || listErr != nil || len(left) > 0 {
			t.Errorf("after a withdrawal: %t, %v, %v, %v", had, err, left, listErr)
		}
	}
}
