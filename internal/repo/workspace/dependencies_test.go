package workspace

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/repo"
)

func TestCredentialsInDependencyFoldersAreHidden(t *testing.T) {
	f := newFixture(t, files{"a": "a"})
	f.write(f.root, files{
		".venv/pip.conf":          "[global]\nproxy = SESAME\nindex-url = https://SESAME@pypi.test/s?t=SESAME\n# SESAME\n",
		".venv/bin/activate":      "export MODE=dev\nexport API_TOKEN=SESAME\n",
		".venv/bin/activate.fish": "set -gx API_TOKEN SESAME\n", ".venv/lib/python3/site-packages/p/.env": "A=SESAME",
		".venv/src/p/.git/config": "url = https://me:SESAME@git.test/p", "node_modules/.package-lock.json": `"https://me:SESAME@npm.test/m"`,
		"node_modules/@s/m/package.json": "{}", "node_modules/@s/m/.npmrc": "//npm.test/:_authToken=SESAME",
		"node_modules/m/a/b/c/prod.env": "SESAME", "node_modules/m/package.json": "{}", "node_modules/m/.env": "PORT=1\n",
		"node_modules/m/test.key": "shipped\n", "node_modules/m/.env.js": "code\n",
	})
	f.view = repo.View{Dependencies: []string{".venv", "node_modules"}}
	const look = `fails grep -r SESAME .venv node_modules; . .venv/bin/activate; echo $MODE
		grep -o "https.*" .venv/pip.conf; cd node_modules/m; cat .env test.key .env.js`
	want := []string{"dev", "https://pypi.test/s", "PORT=1", "shipped", "code"}
	slot := f.acquire("1")
	f.equal("implementer", f.inside(f.work(slot, f.base.Tree), look+"; rm .env; echo MODE=x >../../.venv/bin/activate"), want)
	f.equal("snapshot", f.snapshot(slot).Tree, f.base.Tree)
	f.equal("checks", f.inside(f.clean(slot, f.base.Tree, ForChecks), look), want)
	f.equal("reviewer", f.inside(f.clean(slot, f.base.Tree, ForReading), look), want)
}

func TestTheImplementerCanReplaceADependencyFolder(t *testing.T) {
	f := newFixture(t, files{"a": "a"})
	f.write(f.root, files{"node_modules/old/package.json": "{}", "node_modules/old/.yarnrc.yml": "nodeLinker: pnp\n"})
	f.view = repo.View{Dependencies: []string{"node_modules"}}
	slot := f.acquire("1")
	f.inside(f.work(slot, f.base.Tree), "rm -rf node_modules; mkdir -p node_modules/new")
	saved := f.snapshot(slot)
	f.equal("snapshot", saved.Tree, f.base.Tree)
	f.equal("the next round", f.inside(f.work(slot, saved.Tree), "ls node_modules"), []string{"new"})
	f.snapshot(slot)
	f.ok(slot.Release())
	f.equal("the next run", f.inside(f.work(f.acquire("2"), f.base.Tree), "ls node_modules"), []string{"old"})
}

func TestADependencyFolderIsWalkedOnlyWhenItChanges(t *testing.T) {
	f := newFixture(t, files{"a": "a"})
	f.write(f.root, files{"node_modules/m/a/b/c/.npmrc": "x"})
	f.sh(f.root, "find node_modules -type d -exec touch -t 200101010000 {} +")
	slot := f.acquire("1")
	suspects := func() []string {
		names, err := slot.suspects("node_modules")
		f.ok(err)
		return names
	}
	first := suspects()
	f.ok(os.Remove(filepath.Join(f.root, "node_modules/m/a/b/c/.npmrc")))
	f.equal("remembered", suspects(), first)
	f.write(f.root, files{"node_modules/m/.env": "x"})
	f.ok(os.Chtimes(filepath.Join(f.root, "node_modules/m"), time.Time{}, time.Unix(1e9, 0)))
	f.equal("after a change to a package", suspects(), []string{"node_modules/m/.env"})
}

func TestCommittedForeignCheckoutsAreHidden(t *testing.T) {
	f := newFixture(t, files{"a": "a", "lib/a": "a"})
	f.ok(f.acquire("1").Release())
	f.commit(files{"lib/.hg/requires": "store", "ext/.svn/wc.db": "db", "ext/b": "b"})
	f.equal("files", f.onDisk(f.work(f.acquire("2"), f.base.Tree)[0].Source), files{"a": "a"})
}

func TestUncommittedForeignCheckoutsStayOut(t *testing.T) {
	f := newFixture(t, files{"a": "a"})
	f.write(f.root, files{"b": "b", "lib/.hg/requires": "store", "lib/a": "a", "ext/.svn/wc.db": "db", "ext/deep/b": "b"})
	present, _, err := f.repo.Uncommitted(t.Context(), f.view)
	f.ok(err)
	f.equal("uncommitted", present, []string{"b"})
}
