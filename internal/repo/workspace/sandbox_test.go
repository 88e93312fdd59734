package workspace

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/sandboxtest"
)

// inside runs script in the real sandbox, and returns the lines that it printed.
func (f *fixture) inside(mounts []sandbox.Mount, script string) []string {
	f.Helper()
	var out, complaints strings.Builder
	status, err := sandboxtest.Backend(f).Run(f.Context(), sandbox.Spec{
		Args: []string{"sh", "-ec", "fails() { ! \"$@\" >/dev/null 2>&1 || { echo \"$* worked\" >&2; exit 1; }; }\n" + script},
		Dir:  f.root, Env: proc.Env{"PATH=" + testenv.SystemPath, "HOME=/home/agent"},
		Mounts: mounts, Hide: []string{f.state}, Scratch: filepath.Join(f.state, "scratch"), Stdout: &out, Stderr: &complaints,
	})
	if err != nil || status != 0 {
		f.Fatalf("status %d, %v\n%s%s", status, err, &out, &complaints)
	}
	return strings.FieldsFunc(out.String(), func(r rune) bool { return r == '\n' })
}

func TestGitWorksInsideTheSandbox(t *testing.T) {
	f := newFixture(t, files{"a": "a\n", "gone": "g\n", ".env": "s", ".env.example": "e", "x.bat": "x\n", ".gitattributes": "*.bat eol=crlf\n"})
	f.sh(f.root, "git tag rel/v1.2; git switch -qc feature/x; echo '*.tmp' >.git/info/exclude")
	f.commit(files{"b": "b\n"})
	slot := f.acquire("1")
	f.equal("first round", f.inside(f.work(slot, f.base.Tree), `
		git status --short; git branch --show-current; git describe --tags --abbrev=0; git rev-list --count HEAD
		echo edit >>a; git stash -q; git status --short; git stash pop -q
		mkdir d; echo new >d/new; rm gone; touch x.tmp
		git add .; git commit -qm work; git log --format=%s; git config alias.x y; git gc -q; git fsck --no-dangling`),
		[]string{"feature/x", "rel/v1.2", "2", "work", "change", "change"})
	saved := f.snapshot(slot)
	f.equal("changes", must(f.repo.Changes(t.Context(), f.base.Tree, saved.Tree)),
		[]repo.Change{{Path: "a", Status: "modified", Added: 1}, {Path: "d/new", Status: "added", Added: 1}, {Path: "gone", Status: "deleted", Removed: 1}})
	f.equal("dropped", saved.Dropped, []string{})

	look := `git diff HEAD | grep '^[-+][a-z]'; git status --short; git rev-list --count HEAD; fails git config alias.x; git fsck;`
	soFar := []string{"+edit", "+new", "-g", "M  a", "A  d/new", "D  gone", "2"}
	f.equal("reviewer", f.inside(f.clean(slot, saved.Tree, ForReading), look+"fails touch a; fails touch .git/x"), soFar)
	f.equal("checks", f.inside(f.clean(slot, saved.Tree, ForChecks), look+"echo x >a; touch out; git add ."), soFar)
	f.equal("checks again", f.inside(f.clean(slot, saved.Tree, ForChecks), look), soFar)
	f.equal("fix round", f.inside(f.work(slot, saved.Tree), look+"git stash -q; git stash pop -q; git commit -qam again"), soFar)
	f.equal("same tree", f.snapshot(slot), saved)
}

func TestExcludedFilesAreOutOfReachInsideTheSandbox(t *testing.T) {
	f := newFixture(t, files{"a": "a", "removed": "SECRET of the past"})
	f.sh(f.root, "git rm -q removed")
	f.commit(files{".env": "SECRET", "testdata/k.pem": "SECRET for checks", "relative": "-> .env", "absolute": "-> " + f.root + "/.env"})
	f.write(f.root, files{"untracked": "SECRET"})
	f.view.ChecksRead = []string{"testdata/**"}
	search := `fails cat relative; fails cat absolute; fails git show HEAD:.env
		{ git cat-file --batch-all-objects --batch; grep -rh SECRET . || true; } | grep -ao 'SECRET.*' | sort -u`

	other := f.acquire("1")
	f.edit(other, f.base.Tree, "echo SECRET of another run >a")
	f.ok(other.Release())
	slot := f.acquire("2")
	f.equal("implementer", f.inside(f.work(slot, f.base.Tree), search+"; echo >>a"), []string{})
	tree := f.snapshot(slot).Tree
	f.equal("checks", f.inside(f.clean(slot, tree, ForChecks), search), []string{"SECRET for checks"})
	f.equal("reviewer", f.inside(f.clean(slot, tree, ForReading), search), []string{})
}

func TestDependencyFolders(t *testing.T) {
	f := newFixture(t, files{"app/a": "a", "vendor/v": "committed\n"})
	f.write(f.root, files{
		"app/node_modules/m/index": "original\n", "app/node_modules/m/cacert.pem": "public\n", "app/node_modules/.env": "SECRET",
		"app/node_modules/m/private/x": "SECRET", "vendor/v": "uncommitted\n", "linked": "-> app", ".secrets/x": "SECRET",
	})
	f.view = repo.View{Rules: []string{"private/"}, Dependencies: []string{"app/node_modules/", "app/node_modules/m", "vendor", "linked", ".secrets", "missing"}}
	before := f.fingerprint(f.root)
	const index = "app/node_modules/m/index"

	slot := f.acquire("1")
	f.equal("implementer", f.inside(f.work(slot, f.base.Tree), `
		cat `+index+` app/node_modules/m/cacert.pem vendor/v; fails grep -r SECRET .; fails ls linked; fails ls missing
		echo poisoned >`+index+`; git add .; git status --short`), []string{"original", "public", "committed"})
	f.equal("snapshot", f.snapshot(slot), Snapshot{Tree: f.base.Tree})
	f.equal("checks", f.inside(f.clean(slot, f.base.Tree, ForChecks), "cat "+index+"; echo check >"+index), []string{"original"})
	f.equal("reviewer", f.inside(f.clean(slot, f.base.Tree, ForReading), "cat "+index+"; fails touch "+index), []string{"original"})
	f.equal("fix round", f.inside(f.work(slot, f.base.Tree), "cat "+index), []string{"poisoned"})
	f.ok(slot.Release())

	slot = f.acquire("2")
	f.equal("next run", f.inside(f.work(slot, f.base.Tree), "cat "+index), []string{"original"})
	f.ok(slot.Release())
	f.equal("user's checkout", f.fingerprint(f.root), before)

	f.view = repo.View{}
	slot = f.acquire("3")
	bare := files{"app/a": "a", "vendor/v": "committed\n"}
	f.equal("work's mount points", f.onDisk(f.work(slot, f.base.Tree)[0].Source), bare)
	f.equal("clean's mount points", f.onDisk(f.clean(slot, f.base.Tree, ForChecks)[0].Source), bare)
}
