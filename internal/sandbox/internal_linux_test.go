package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/landrail/landrail/internal/base/fault"
)

func TestDenialNamesItsFix(t *testing.T) {
	const appArmor = "proc/sys/kernel/apparmor_restrict_unprivileged_userns"
	for fix, system := range map[string]fstest.MapFS{
		"apparmor_parser":           {appArmor: {Data: []byte("1\n")}},
		"--security-opt":            {appArmor: {Data: []byte("1\n")}, ".dockerenv": {}},
		"max_user_namespaces":       {"proc/sys/user/max_user_namespaces": {Data: []byte("0\n")}},
		"unprivileged_userns_clone": {"proc/sys/kernel/unprivileged_userns_clone": {Data: []byte("0\n")}},
		"Linux 5.12":                {appArmor: {Data: []byte("0\n")}},
	} {
		if got := fault.From(denied(system, "denied")); got.Code != fault.SandboxUnavailable || !strings.Contains(got.Next, fix) {
			t.Errorf("want the fix %q, got %+v", fix, got)
		}
	}
}

func TestSettingsClosedToOthers(t *testing.T) {
	dir := t.TempDir()
	for name, mode := range map[string]os.FileMode{"open": 0o644, "group": 0o640, "own": 0o600} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.WriteFile(path, nil, 0), os.Chmod(path, mode), os.Chmod(dir, 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := closedToOthers([]string{dir}), []string{dir + "/group", dir + "/own"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// The links that hostLinks reports must be enough to reach the same place.
func TestLinksResolveAsOnTheHost(t *testing.T) {
	base := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(base, "")
		if err != nil {
			t.Fatal(err)
		}
		defer os.RemoveAll(dir)
		if err := os.MkdirAll(dir+"/d/d", 0o700); err != nil {
			t.Fatal(err)
		}
		names := rapid.SliceOfN(rapid.SampledFrom([]string{"d", "d", "a", "b", ".", ".."}), 1, 3)
		for _, link := range []string{"a", "b", "d/a", "d/b"} {
			text := rapid.SampledFrom([]string{"", dir + "/"}).Draw(t, "start") + strings.Join(names.Draw(t, link), "/")
			if err := os.Symlink(text, filepath.Join(dir, link)); err != nil {
				t.Fatal(err)
			}
		}
		path := fmt.Sprintf("%s/%s", dir, strings.Join(names.Draw(t, "path"), "/"))
		want, wantErr := filepath.EvalSymlinks(path)
		got, met, err := hostLinks(path)
		if got != want || (err == nil) != (wantErr == nil) {
			t.Fatalf("got %q, %v; want %q, %v", got, err, want, wantErr)
		}
		if inside, _ := met.follow(path); err == nil && inside != want {
			t.Fatalf("inside it leads to %q, want %q", inside, want)
		}
	})
}
