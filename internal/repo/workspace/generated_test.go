package workspace

import (
	"errors"
	"path/filepath"
	"testing"
)

func (f *fixture) generated(slot *Slot) (versions []Version, names []string) {
	for _, found := range must(slot.Generated(f.Context(), must(slot.IgnoredPaths(f.Context())))) {
		versions, names = append(versions, found.Version), append(names, found.Path)
	}
	return versions, names
}

func TestGeneratedLeavesOutBuildsAndSecrets(t *testing.T) {
	f := newFixture(t, files{"src/app.ts": "a", ".gitignore": "*\n!.gitignore\n!src/\n!app.ts\n"})
	f.write(f.root, files{
		"src/version.ts": "v", "gen/api.ts": "api", "gen/.env": "A=1", "gen/login.json": `{"password": "x"}`,
		"gen/link": "-> ../.env", ".env": "A=1", "local.py": "API_KEY = 'x'", "link.ts": "-> .env", "a.log": "a",
		"src/app.js": "compiled", "dist/x.js": "built", "bundled/app.js": "built", ".idea/a.xml": "a",
	})
	slot := f.acquire("1")
	versions, names := f.generated(slot)
	f.equal("offered", names, []string{"gen", "src/version.ts"})
	f.equal("copy", f.onDisk(must(slot.CopyGenerated(versions[0]))), files{"api.ts": "api"})

	f.write(f.root, files{"src/version.ts": "other"})
	if _, err := slot.CopyGenerated(versions[1]); !errors.Is(err, ErrChanged) {
		t.Errorf("a changed file was copied: %v", err)
	}
}

func TestSnapshotTakesBackOnlyUnchangedLentFiles(t *testing.T) {
	f := newFixture(t, files{".gitignore": "gen\n"})
	f.write(f.root, files{"gen/a.py": "a", "gen/b.py": "b"})
	slot := f.acquire("1")
	versions, _ := f.generated(slot)
	dir := f.work(slot, f.base.Tree)[0].Source
	f.ok(slot.Lend(versions))
	f.sh(dir, "cat gen/a.py >> gen/b.py; : > .gitignore")
	f.equal("candidate", f.tree(f.snapshot(slot).Tree), files{".gitignore": "", "gen/b.py": "ba"})
	f.equal("the user's", f.onDisk(filepath.Join(f.root, "gen")), files{"a.py": "a", "b.py": "b"})
}
