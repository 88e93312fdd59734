package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
)

func TestTrustIsBoundToDigestAndCheckout(t *testing.T) {
	paths, root := Paths{State: filepath.Join(t.TempDir(), "state")}, t.TempDir()
	trusted := func(root, text string) bool {
		file, err := loadRepo(t, text)
		must(t, err)
		ok, err := Trusted(paths, root, file.Digest)
		must(t, err)
		return ok
	}
	const text = "env: [REGION]\n"
	if trusted(root, text) {
		t.Error("trusted unasked")
	}
	if _, err := os.Stat(paths.State); err == nil {
		t.Error("asking wrote state")
	}
	file, err := loadRepo(t, text)
	must(t, err)
	must(t, Trust(paths, root, file.Digest))
	switch {
	case !trusted(root, text):
		t.Error("not trusted after Trust")
	case trusted(root, "env: [REGION, TOKEN]\n"):
		t.Error("trust outlived an edit")
	case trusted(t.TempDir(), text):
		t.Error("trust spread to another checkout")
	}
}

func TestUnreadableTrustRecordGrantsNothing(t *testing.T) {
	paths, root := Paths{State: t.TempDir()}, t.TempDir()
	must(t, Trust(paths, root, "digest"))
	for record, code := range map[string]fault.Code{
		"":                                fault.RepoUntrusted,
		`{"version":1,"digest":"other"}`:  fault.RepoUntrusted,
		`{"version":2,"digest":"digest"}`: fault.FormatTooNew,
	} {
		must(t, os.WriteFile(trustPath(paths, root, "digest"), []byte(record), 0o600))
		if ok, err := Trusted(paths, root, "digest"); ok || !fault.Is(err, code) {
			t.Errorf("%q: %v, %v", record, ok, err)
		}
	}
}

// A field added to Repo fails here until it is in Widenings or is listed as harmless.
func TestEveryWideningNeedsTrust(t *testing.T) {
	harmless := []string{
		"Setup", "Checks", "Dependencies", "Scope", "Exclude", "Tests", "Hooks", "Mutants.Budget", "Mutants.AskForTests",
		"Trailers", "PushNotes", "PrePush",
		"Reviewers.Name", "Reviewers.Paths", "Reviewers.Flags", "Reviewers.Focus",
	}
	var repo Repo
	var try func(prefix string, group reflect.Value)
	try = func(prefix string, group reflect.Value) {
		for i := range group.NumField() {
			field, name := group.Field(i), prefix+group.Type().Field(i).Name
			switch field.Kind() {
			case reflect.Struct:
				try(name+".", field)
				continue
			case reflect.Bool:
				field.SetBool(true)
			case reflect.String:
				field.SetString("set")
			case reflect.Pointer:
				field.Set(reflect.New(field.Type().Elem()))
			default:
				field.Set(reflect.MakeSlice(field.Type(), 1, 1))
			}
			if name == "Reviewers" { // only some of a rule's keys need trust
				try(name+".", field.Index(0))
				field.SetZero()
				continue
			}
			if widens := len(repo.Widenings()) > 0; widens == slices.Contains(harmless, name) {
				t.Errorf("%s needs trust: %v", name, widens)
			}
			field.SetZero()
		}
	}
	try("", reflect.ValueOf(&repo).Elem())
}
