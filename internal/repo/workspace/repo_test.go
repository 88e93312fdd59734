package workspace

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
)

func TestFind(t *testing.T) {
	f := newFixture(t, files{"a/b/c": "c"})
	outside := filepath.Dir(f.root)
	f.write(outside, files{"link": "-> my: repo/a"})
	for _, dir := range []string{f.root, f.root + "/a/b", f.root + "/.git/refs", outside + "/link"} {
		f.equal(dir, must(Find(dir)), f.root)
	}
	f.sh(f.root, "git init -q --bare inner.git")
	for _, dir := range []string{outside, outside + "/missing", f.root + "/inner.git/refs"} {
		_, err := Find(dir)
		f.refused(err, fault.NotARepository)
	}
	_, err := Open(t.Context(), f.host, f.root+"/inner.git", f.state)
	f.refused(err, fault.NotARepository)
}

func TestOpenRefusesOldOrMissingGit(t *testing.T) {
	f := emptyFixture(t)
	_, err := Open(t.Context(), f.host.With("PATH="+t.TempDir()), f.root, f.state)
	f.refused(err, fault.GitUnsupported)
	f.wrapGit(`echo "git version 2.37.9"; exit`)
	_, err = Open(t.Context(), f.host, f.root, f.state)
	f.refused(err, fault.GitUnsupported)
}

func TestOpenRefusesNewerFormat(t *testing.T) {
	f := emptyFixture(t)
	f.write(f.repo.Dir(), files{"format": "2\n"})
	_, err := Open(t.Context(), f.host, f.root, f.state)
	f.refused(err, fault.FormatTooNew)
}

func TestResolve(t *testing.T) {
	f := emptyFixture(t)
	_, err := f.repo.Resolve(t.Context(), "")
	f.refused(err, fault.InvalidInput)

	f.commit(files{"a": "a", "b": "b"})
	main := f.base
	f.sh(f.root, "git tag -am v1 v1 && git update-ref refs/remotes/origin/HEAD HEAD && git switch -qc feature/x")
	f.commit(files{"c": "c"})
	f.equal("base", f.base, repo.Base{Commit: f.sh(f.root, "git rev-parse HEAD"), Tree: f.sh(f.root, "git rev-parse HEAD:"), Branch: "feature/x"})

	f.sh(f.root, "echo >>a; rm b; mkdir new; touch new/1 new/2 c; git tag both main; git branch both main")
	for ref, branch := range map[string]string{"main": "main", "v1": "", "HEAD~": "", "origin/HEAD": "", "both": "", main.Commit[:8]: ""} {
		f.equal(ref, must(f.repo.Resolve(t.Context(), ref)), repo.Base{Commit: main.Commit, Tree: main.Tree, Branch: branch, Uncommitted: 4})
	}
	for _, ref := range []string{"nope", "--all", "HEAD:a", "HEAD^{tree}", "main..HEAD", "^main", "@{u}"} {
		_, err := f.repo.Resolve(t.Context(), ref)
		f.refused(err, fault.InvalidInput)
	}
	f.sh(f.root, "git switch -q --detach")
	f.resolve()
	f.equal("detached branch", f.base.Branch, "")
	if _, err := os.Stat(f.state); err == nil {
		t.Error("Open or Resolve made the state folder")
	}
}

func TestUsersCheckoutIsNeverWritten(t *testing.T) {
	f := newFixture(t, files{"a": "a\n", "d/b": "b\n", "d/.env": "secret", ".gitattributes": "a filter=spy\n"})
	first := f.base
	f.sh(f.root, "git tag v1 && git gc -q")
	f.commit(files{"loose": "loose\n"})
	f.write(f.root, files{"node_modules/m": "m"})
	f.sh(f.root, `git config filter.spy.clean 'touch .git/filtered; cat' && git config filter.spy.required true
		find . -exec touch -t 202001010000 {} +`)
	before := f.fingerprint(f.root)

	f.reopen()
	f.resolve()
	second := f.base
	for _, history := range []bool{false, true} {
		f.base, f.view = first, repo.View{Dependencies: []string{"node_modules"}, History: history}
		slot := f.acquire("1")
		// These contents are objects that the user has too, packed and loose.
		tree := f.edit(slot, first.Tree, "cp a a2; echo loose >l2; touch d/b").Tree
		f.clean(slot, tree, ForChecks)
		f.ok(f.repo.Diff(t.Context(), io.Discard, first.Tree, tree))
		must(f.repo.Withheld(t.Context(), first, f.view))
		_, _, err := f.repo.Rebase(t.Context(), "1", first, tree, second)
		f.ok(err)
		f.ok(slot.Release())
	}
	f.equal("checkout and .git", f.fingerprint(f.root), before)
}

func TestKeptTreesSurviveGC(t *testing.T) {
	f := newFixture(t, files{"a": "a"})
	f.sh(f.root, "git switch -qc doomed")
	f.commit(files{"b": "only on the branch"})
	slot := f.acquire("1")
	tree := f.edit(slot, f.base.Tree, "printf c >c").Tree
	f.ok(slot.Release())
	f.sh(f.root, "git switch -q main; git branch -qD doomed; git reflog expire --expire=now --all; git gc -q --prune=now; ! git cat-file -e "+f.base.Tree)
	f.sh(f.repo.Store(), "git gc -q --prune=now && git fsck")

	f.acquire("2") // holds the warm slot
	f.equal("checkout", f.onDisk(f.clean(f.acquire("1"), tree, ForReading)[0].Source), files{"a": "a", "b": "only on the branch", "c": "c"})
}

func TestLinkedWorktreeSharesTheStore(t *testing.T) {
	f := newFixture(t, files{"a": "a"})
	store := f.repo.Store()
	f.sh(f.root, "git worktree add -q -b side ../side && echo '*.tmp' >.git/info/exclude")
	f.root = must(Find(filepath.Join(f.root, "../side")))
	f.reopen()
	f.commit(files{"b": "b"})
	f.equal("store and branch", []string{f.repo.Store(), f.base.Branch}, []string{store, "side"})
	f.equal("tree", f.tree(f.edit(f.acquire("1"), f.base.Tree, "touch c x.tmp").Tree), files{"a": "a", "b": "b", "c": ""})
}

func TestBadArgumentsAreRefused(t *testing.T) {
	f := newFixture(t, files{"a": "a"})
	_, err := f.repo.Acquire(t.Context(), "../1", f.base, f.view)
	f.refused(err, fault.InvalidInput)
	f.refused(f.repo.Diff(t.Context(), io.Discard, "--output=x", f.base.Tree), fault.InvalidInput)
	for _, dir := range []string{"../x", "/etc", ".", "", ".git/hooks"} {
		_, err = f.repo.Import(t.Context(), f.base, repo.View{Dependencies: []string{dir}})
		f.refused(err, fault.InvalidConfig)
	}
}

func TestStateIsPrivate(t *testing.T) {
	f := newFixture(t, files{"a": "a", ".env": "s"})
	slot := f.acquire("1")
	f.clean(slot, f.edit(slot, f.base.Tree, "touch b").Tree, ForChecks)
	// The files of a checkout keep their usual modes, inside a private folder.
	f.equal("open to others", f.sh(f.state, `find . -perm /077 ! -path '*/work/*' ! -path '*/clean/*'`), "")
}
