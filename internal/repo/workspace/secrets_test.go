package workspace

import (
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/redact"
)

func TestSecretsAreReadBackFromTheirSites(t *testing.T) {
	f := newFixture(t, files{"a": "a\n"})
	slot := f.acquire("1")
	f.write(f.work(slot, f.base.Tree)[0].Source, files{
		"a": "a\nx=in-content\n", "again": "in-content", "in-the/name.txt": "",
		"wide": "\xff\xfe" + strings.Join(strings.Split("key=", ""), "\x00") + "\x00\xe9\x00" + strings.Join(strings.Split("-in-utf16", ""), "\x00") + "\x00",
	})
	tree := f.snapshot(slot).Tree
	known := redact.New("in-content", "in-the/name", "é-in-utf16", "nowhere-at-all")
	sites, err := f.repo.LocateSecrets(t.Context(), f.base.Tree, tree, known, func(string) bool { return true })
	f.ok(err)
	texts, err := f.repo.ReadSecrets(t.Context(), f.base.Tree, tree, sites)
	f.ok(err)
	f.equal("secrets", texts, []string{"in-the/name", "in-content", "é-in-utf16"})
}
