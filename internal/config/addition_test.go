package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/landrail/landrail/internal/base/safetext"
)

func TestAnAdditionKeepsTheFileAsItWasSaved(t *testing.T) {
	for before, want := range map[string]string{
		"":                                    "checks:\n  - new\n",
		"# mine":                              "# mine\n\nchecks:\n  - new\n",
		"checks: # why\n    - old # kept\n":   "checks: # why\n    - new\n    - old # kept\n",
		"checks:\n- |\n  a\n  # b\n":          "checks:\n- new\n- |\n  a\n  # b\n",
		"checks:\nhooks: off\n":               "checks:\n  - new\nhooks: off\n",
		"checks: [old] # é\n":                 "checks: [new, old] # é\n",
		"\ufeffchecks:\r\n  - old\r\n":        "\ufeffchecks:\r\n  - new\r\n  - old\r\n",
		"checks: &both [old]\nsetup: *both\n": "", // refused, since the set-up would change too
		"{hooks: off}\n":                      "",
	} {
		dir := t.TempDir()
		target, link := filepath.Join(dir, "dotfile"), filepath.Join(dir, "config.yaml")
		if err := os.WriteFile(target, []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
		text, _ := safetext.Decode([]byte(before))
		addition, fits := newAddition(link, text, []section{{key: "checks", isList: true, items: []string{"new"}}})
		if fits != (want != "") {
			t.Errorf("%q: fits is %v", before, fits)
		}
		if !fits {
			continue
		}
		err := addition.Write()
		if got, _ := os.ReadFile(target); string(got) != want || err != nil {
			t.Errorf("%q became %q (%v), want %q", before, got, err, want)
		}
		if addition.Write() == nil {
			t.Errorf("%q: a file that had changed was overwritten", before)
		}
	}
}
