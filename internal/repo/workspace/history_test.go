package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/repo"
)

// project makes a history with a merge, tags, a removed password, a renamed secret, a topic branch, and an
// origin/main that is ahead of it.
const project = `save() { git add -Af; git commit -qm "$1" --author 'Ann <ann@example.com>' --date '2020-02-03T04:05:06+02:00'; }
	mkdir d; echo a >a; echo b >d/b; echo 'password = SECRET-old' >settings; echo SECRET-draft >conf; save first
	git tag -am 'release one' v1.0; git tag tree-tag HEAD^{tree}
	echo 'password = none' >settings; echo SECRET-renamed >conf; echo SECRET-key >d/k.pem; save second; git tag nightly
	git switch -qc side; echo side >>d/b; save side; git switch -q main; git mv a moved; save move
	git merge -q --no-edit side; git branch -qd side
	git switch -qc private; echo SECRET-private >p; save SECRET-message; git switch -q main
	git switch -qc topic; echo topic >d/b; git mv conf .env; save topic
	git switch -q --detach main; echo SECRET-ahead >ahead; save ahead; git update-ref refs/remotes/origin/main HEAD
	git remote add origin https://ann:SECRET-token@example.com/x.git
	git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
	git switch -q topic; git branch -qu origin/main; echo last >last; save last`

// everything prints each secret that git can be made to show.
const everything = `{ git cat-file --batch-all-objects --batch; cat .git/config .git/packed-refs; } | grep -ao 'SECRET[-a-z]*' | sort -u`

func newProject(t *testing.T, initFlags ...string) *fixture {
	t.Helper()
	f := emptyFixture(t, initFlags...)
	f.sh(f.root, project)
	f.resolve()
	return f
}

// look runs a script as a check on the base, in a slot that is free again afterwards.
func (f *fixture) look(script string) []string {
	f.Helper()
	slot := f.acquire("look")
	defer func() { _ = slot.Release() }()
	return f.inside(f.clean(slot, f.base.Tree, ForChecks), script)
}

// answersAsTheShell compares what a script prints in the sandbox with what it prints in the user's checkout.
func (f *fixture) answersAsTheShell(script string) {
	f.Helper()
	want := strings.FieldsFunc(f.sh(f.root, script), func(r rune) bool { return r == '\n' })
	f.equal("the answers", f.look(script), want)
}

func TestGitGivesTheShellsAnswersAndNoOldContent(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			f := newProject(t, "--object-format="+format)
			before := f.fingerprint(f.root)
			f.equal("in reach", f.look(everything+"; git fsck --strict --no-dangling; git clone -q . /tmp/clone"), []string{})
			f.equal("the user's repository", f.fingerprint(f.root), before)
			f.answersAsTheShell(`git log --graph --format='%an %ae %ad %cd %s' HEAD origin/main; git rev-list --count HEAD
				git describe --long --match 'v*' | sed 's/-g.*//'; git describe --tags --abbrev=0; git tag -n v1.0
				git log -1 --format=%s $(git merge-base origin/HEAD HEAD); git status -sb; git rev-parse --abbrev-ref @{u}
				git diff origin/main...HEAD -- d last | grep -v ^index; git diff --name-status origin/main -- d ahead last
				git diff --name-only main -- d; git diff --stat HEAD~1; git log --format=%s -- settings; git log --format=%s d/b
				git log --follow --format=%s moved; git rev-parse --is-shallow-repository`)
			f.equal("an old version", f.look(`git show v1.0:settings | tr -d 0-9; git remote get-url origin; git branch --format='%(refname:short)'`),
				[]string{"# landrail withholds file version  (see `history`)", "https://example.com/x.git", "main", "topic"})
		})
	}
}

func TestHistoryAddsOldContentButNoExcludedFile(t *testing.T) {
	f := newProject(t)
	f.view.History = true
	f.equal("in reach", f.look(everything+"; git fsck --strict --no-dangling"), []string{"SECRET-ahead", "SECRET-old"})
	f.answersAsTheShell("git blame --line-porcelain origin/main -- d/b | grep ^summary")
	f.view.History = false
	f.equal("off again", f.look(everything), []string{})
}

func TestOldSettingsFilesShowNoToken(t *testing.T) {
	f := newFixture(t, files{".yarnrc.yml": "npmAuthToken: SECRET-one\n"})
	f.commit(files{".yarnrc.yml": "npmAuthToken: SECRET-two\n", ".npmrc": "_authToken=SECRET-three\nfund=false\n"})
	f.sh(f.root, "git switch -qc topic")
	f.commit(files{".yarnrc.yml": "nodeLinker: pnp\n", ".npmrc": "_authToken=SECRET-four\nfund=true\n"})
	f.view.History = true
	f.equal("in reach", f.look(everything+"; git diff main .npmrc | grep '^[-+]fund'"), []string{"-fund=false", "+fund=true"})
}

func TestCommitsKeepTheirIDsWhereNothingIsLeftOut(t *testing.T) {
	f := newFixture(t, files{"a": "a"})
	f.sh(f.root, "git tag -am v1 v1; echo b >a")
	f.commit(nil)
	f.view.History = true
	f.answersAsTheShell("git rev-parse HEAD v1; git describe")
}

func TestSecretsAndSignaturesLeaveMessages(t *testing.T) {
	f := newFixture(t, files{".env": "export API_TOKEN='SECRET-of-the-file'\nEMAIL=test@example.com\n"})
	f.sh(f.root, `who='Test <test@example.com> 1 +0000'
		git reset -q $(printf 'tree %s\nparent %s\nauthor %s\ncommitter %s\ngpgsig SECRET-a\n SECRET-b\n\nuse SECRET-known-one and SECRET-of-the-file\n' \
			$(git rev-parse HEAD^{tree} HEAD) "$who" "$who" | git hash-object -w -t commit --stdin)
		git tag v1 $(printf 'object %s\ntype commit\ntag v1\ntagger %s\n\nSECRET-known-one\n-----BEGIN PGP SIGNATURE-----\nSECRET-c\n-----END PGP SIGNATURE-----\n' \
			$(git rev-parse HEAD) "$who" | git mktag)`)
	f.resolve()
	f.equal("before it is known", f.look(everything), []string{"SECRET-known-one"})
	slot := f.acquire("1")
	slot.HideSecrets(redact.New("SECRET-known-one"))
	f.equal("afterwards", f.inside(f.work(slot, f.base.Tree), everything+"; git log -1 --format='%ae %s'; git describe"),
		[]string{"test@example.com use [redacted] and [redacted]", "v1"})
}

func TestHistoryOfIncompleteClones(t *testing.T) {
	for flags, script := range map[string]string{
		"--depth=2":          "git log --format=%s; git rev-parse --is-shallow-repository; git diff --name-only HEAD~",
		"--filter=blob:none": "git log --format=%s; git log --format=%s --no-renames -- settings",
		"--filter=tree:0":    "git log --format=%s; git rev-list --count origin/main",
	} {
		t.Run(flags, func(t *testing.T) {
			f := newProject(t)
			f.sh(f.root, `git config uploadpack.allowFilter true; git branch -qD private; git tag -d tree-tag; git clone -q `+flags+` "file://$PWD" ../clone`)
			f.root = filepath.Join(f.root, "..", "clone")
			f.reopen()
			f.resolve()
			before := f.fingerprint(f.root)
			for _, f.view.History = range []bool{false, true} {
				f.equal("in reach", f.look(everything+"; git fsck --no-dangling; git log -p >/dev/null"), []string{})
			}
			f.equal("the user's repository", f.fingerprint(f.root), before)
			f.answersAsTheShell(script)
		})
	}
}

func TestUncommittedFilesAreACommitOfTheirOwn(t *testing.T) {
	f := newFixture(t, files{"a": "SECRET-removed\n"})
	f.write(f.root, files{"a": "a\n"})
	f.base = must(f.repo.Capture(t.Context(), f.base, f.view))
	f.equal("the log", f.look("git status --short; git log --format=%s; git diff --name-only HEAD~;"+everything),
		[]string{"Uncommitted changes", "change", "a"})
}

func TestMergeBaseIsShownAsItsCheckoutWouldBe(t *testing.T) {
	f := newFixture(t, files{"x.bat": "one\ntwo\n", ".gitattributes": "*.bat eol=crlf\n"})
	f.sh(f.root, `git init -q lib; cd lib; echo 1 >v; echo SECRET >.env; git add -Af; git commit -qm one; cd ..
		git submodule -q add ./lib lib; echo x >lib.txt; git add .; git commit -qm lib
		git switch -qc topic; echo three >>x.bat; (cd lib; echo 2 >>v; git commit -qam two)`)
	f.commit(nil)
	f.equal("the changes", f.look("git fsck --strict --no-dangling; git diff --numstat main;"+everything), []string{"1\t0\tlib/v", "1\t0\tx.bat"})
}

func TestGitDigestFollowsWhatGitShows(t *testing.T) {
	f := newProject(t)
	digestAfter := func(script string) string {
		f.sh(f.root, script)
		f.resolve()
		slot := f.acquire("1")
		defer func() { _ = slot.Release() }()
		return must(slot.GitDigest(t.Context()))
	}
	last := digestAfter("true")
	f.ok(os.RemoveAll(filepath.Join(f.repo.Dir(), "slots")))
	f.equal("made again, after a change that is not shown", digestAfter("git branch other; git config a.b c"), last)
	for _, script := range []string{"git tag v2", "git update-ref refs/remotes/origin/main main", "git commit -q --amend -m other", "git remote set-url origin x:y"} {
		if next := digestAfter(script); next == last {
			t.Errorf("the digest is the same after %s", script)
		} else {
			last = next
		}
	}
}

func TestSideWorkKeepsItsHistoryWhenTheRefsMove(t *testing.T) {
	f := newProject(t)
	slot := f.acquire("1")
	f.equal("given branches", f.asides(f.implement(slot, f.base.Tree, "git branch old v1.0; git branch new origin/main")), []string{})
	saved := f.implement(slot, f.base.Tree, "echo more >>last; git stash -q; git gc -q")
	f.equal("asides", len(saved.Asides), 1)
	f.ok(slot.Release())
	f.sh(f.root, "git update-ref refs/remotes/origin/main nightly")
	f.look("true")
	saved = f.implement(f.acquire("1"), saved.Tree, "git fsck --no-dangling; git merge-base origin/HEAD HEAD; git stash pop -q")
	f.equal("popped", f.changedPaths(saved.Tree), []string{"last"})
}

func TestABaseWithoutItsCommitIsAShallowClone(t *testing.T) {
	f := newFixture(t, files{"a": "a\n"})
	must(f.repo.Import(t.Context(), f.base, f.view))
	f.base = repo.Base{Commit: strings.Repeat("1", 40), Tree: f.base.Tree, Branch: "topic"}
	f.equal("the answers", f.look("echo b >a; git diff --name-only origin/main; git rev-parse --is-shallow-repository"), []string{"a", "true"})
}

func TestPlaceholdersJoinNoTree(t *testing.T) {
	f := newProject(t)
	saved := f.implement(f.acquire("1"), f.base.Tree, `git switch -qc fix origin/main; echo n >n; git add n; git commit -qm n
		git switch -q topic; git checkout -q v1.0 -- settings; echo more >>last`)
	f.equal("changes", f.changedPaths(saved.Tree), []string{"last"})
	f.equal("dropped", saved.Dropped, []string{"settings"})
	if len(saved.Asides) != 1 || f.tree(saved.Asides[0].Tree)["n"] != "n\n" || f.tree(saved.Asides[0].Tree)["ahead"] != "" {
		t.Errorf("the asides are %+v", saved.Asides)
	}
}

