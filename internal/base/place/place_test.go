package place

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
)

func stateWith(t *testing.T, data []byte) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, fileName), data, 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestTheFrozenSampleIsRead(t *testing.T) {
	sample, err := os.ReadFile("testdata/places-1.json")
	if err != nil {
		t.Fatal(err)
	}
	book, err := Read(stateWith(t, sample))
	if err != nil {
		t.Fatal(err)
	}
	p := book.LastAt("/nowhere/project")
	if p == nil || p.Name != "/nowhere/first" || book.Named(Repository, p.Repository) == nil {
		t.Errorf("read as %+v", p)
	}
	newer := bytes.Replace(sample, []byte(`"version":1`), []byte(`"version":2`), 1)
	if _, err := Read(stateWith(t, newer)); !fault.Is(err, fault.FormatTooNew) {
		t.Errorf("a newer book gave %v", err)
	}
}

func TestARestoredStateFolderKeepsItsRestoredRepositories(t *testing.T) {
	dir := t.TempDir()
	state := stateWith(t, []byte(`{"version":1,"home":"1-1.1","places":[`+
		`{"kind":"checkout","path":"`+dir+`","identity":"2-2.2","name":"first"}]}`))
	if name, err := NameOf(state, Checkout, dir, dir); name != "first" {
		t.Errorf("named %q, %v", name, err)
	}
}
