package land

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
)

func (f *fixture) advance(to string) error { return f.Advance(f.t.Context(), "main", f.base, to) }

func TestAdvanceMovesRefIndexAndFilesAndKeepsTheUsersEdits(t *testing.T) {
	t.Parallel()
	f := newFixture(t, merged(everyBase, files{"staged": "1\n"}))
	commit := f.commit(everyEdit)
	f.write(files{"staged": "2\n", "added": "a\n"})
	f.sh(`git add staged added; chmod 600 edit`)
	own := files{"keep": "mine\n", "staged": "3\n", "added": "a\n", "untracked": "u\n"}
	f.write(own)

	for range 2 {
		must(t, f.advance(commit))
		equal(t, merged(everyBase, everyEdit, own), readFiles(t, f.root))
		equal(t, "keep\nstaged", f.sh(`git diff-files --name-only`))
		equal(t, "A  added\n M keep\nMM staged\n?? untracked", f.sh(`git status --porcelain`))
		equal(t, commit+" landrail: land\n"+f.base, f.sh(`git log -g -1 --format='%H %gs' HEAD; git rev-parse main@{1}`))
	}
	equal(t, "-rw-------", f.sh(`ls -l edit | cut -c-10; find .git -name '*landrail*' -o -name '*.lock'; git stash list`))

	f.sh(`git commit -qm later`)
	must(t, f.advance(commit))
}

func TestAdvanceRefusesToOverwrite(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ setUp, says string }{
		"an edit":                     {`echo mine >> a`, `"a"`},
		"an edit that git overlooks":  {`git update-index --assume-unchanged a; echo 9 > a`, `"a"`},
		"an edit in a skipped file":   {`git update-index --skip-worktree a; echo 9 > a`, `"a"`},
		"a new mode":                  {`chmod +x a`, `"a"`},
		"a deletion":                  {`rm a`, `"a"`},
		"a staged edit":               {`echo mine > a; git add a; echo 1 > a`, `"a"`},
		"an edit to a removed file":   {`echo mine > old`, `"old"`},
		"an untracked file":           {`mkdir d; echo mine > d/new`, `"d/new"`},
		"an ignored file":             {`mkdir d; echo mine > d/new; echo d > .gitignore`, `"d/new"`},
		"a file in place of a folder": {`echo mine > d`, `"d"`},
		"a staged file in that place": {`echo mine > d; git add d; rm d`, `"d"`},
		"a symlink in that place":     {`mkdir elsewhere; ln -s elsewhere d`, `"d"`},
		"a folder in place of a file": {`mkdir -p d/new; echo mine > d/new/x`, `"d/new/x"`},
		"a staged folder":             {`mkdir -p d/new; echo mine > d/new/x; git add d; rm -r d`, `"d/new/x"`},
		"a merge":                     {`git merge -q --no-ff --no-commit $(git commit-tree -p HEAD -m side HEAD^{tree})`, "a merge"},
		"a rebase":                    {`GIT_SEQUENCE_EDITOR='sed -i.old s/pick/edit/' git rebase -qi --root`, "a rebase"},
		"a bisect":                    {`git bisect start; git checkout -q --detach`, "a bisect"},
		"another git's lock":          {`: > .git/index.lock`, "index.lock"},
		"a second checkout":           {`git worktree add -qf ../twice main`, "twice"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, files{"a": "1\n", "b": "1\n", "old": "1\n"})
			commit := f.commit(files{"a": "2\n", "b": "2\n", "d/new": "2\n", "old": gone})
			f.sh(c.setUp)
			f.refuses(fault.CheckoutConflict, func() error { return f.CheckAdvance(t.Context(), "main", f.base, commit) }, c.says, f.root)
			f.refuses(fault.CheckoutConflict, func() error { return f.advance(commit) }, c.says, f.root)
		})
	}
}

func TestCheckAdvanceWritesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t, everyBase)
	f.sh(`git config core.splitIndex true; touch edit`)
	tree := f.candidate(everyEdit)
	before := readFiles(t, filepath.Join(f.root, ".git"))
	must(t, f.CheckAdvance(t.Context(), "main", f.base, tree))
	equal(t, before, readFiles(t, filepath.Join(f.root, ".git")))
	equal(t, everyBase, readFiles(t, f.root))
}

func TestAdvanceComparesAndSwaps(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a": "1\n"})
	commit := f.commit(files{"a": "2\n"})
	f.sh(`git commit -qm newer --allow-empty`)
	newer := f.sh(`git rev-parse HEAD`)
	f.refuses(fault.BaseMoved, func() error { return f.advance(commit) }, "--rebase")
	f.refuses(fault.BaseMoved, func() error { return f.Advance(t.Context(), "main", newer, commit) }, "does not build on")
	f.refuses(fault.BaseMoved, func() error { return f.Advance(t.Context(), "main", "", commit) }, "already exists")
	f.refuses(fault.BaseMoved, func() error { return f.Advance(t.Context(), "deleted", f.base, commit) }, "no longer exists")
}

// meanwhile runs script once, at the first pause at which the file has this content.
func (f *fixture) meanwhile(path, content, script string) {
	f.pause = func() {
		if data, _ := os.ReadFile(filepath.Join(f.root, path)); string(data) == content {
			f.pause = func() {}
			f.sh(script)
		}
	}
}

func TestAdvancePutsFilesBackWhenItLosesARace(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script string
		code   fault.Code
		own    files
	}{
		"the branch moves":  {`git update-ref refs/heads/main $(git commit-tree -p HEAD -m other HEAD^{tree})`, fault.BaseMoved, nil},
		"the ref is locked": {`: > .git/refs/heads/main.lock`, fault.LandFailed, nil},
		"a file is edited":  {`echo mine > script`, fault.CheckoutConflict, files{"script": "mine\n"}},
		"a file appears":    {`echo mine > new`, fault.CheckoutConflict, files{"new": "mine\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, everyBase)
			commit := f.commit(everyEdit)
			f.meanwhile("edit", "2\n", c.script)
			wantFault(t, f.advance(commit), c.code)
			equal(t, merged(everyBase, c.own), readFiles(t, f.root))
			equal(t, f.tree+"\n"+f.tree, f.sh(`git write-tree; git rev-parse HEAD^{tree}`))
		})
	}
}

func TestAdvanceFindsTheCheckout(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a": "1\n"})
	commit := f.commit(files{"a": "2\n"})
	f.sh(`git branch idle; git worktree add -q -b linked ../linked; git worktree add -q -b lost ../lost; rm -r ../lost
		git worktree add -q --detach ../unborn; cd ../unborn; git switch -q --orphan unborn`)

	f.refuses(fault.CheckoutConflict, func() error { return f.Advance(t.Context(), "lost", f.base, commit) }, "gone")
	for branch, from := range map[string]string{"idle": f.base, "linked": f.base, "new/branch": "", "unborn": ""} {
		must(t, f.Advance(t.Context(), branch, from, commit))
		equal(t, commit, f.sh(`git log -g -1 --format=%H "$1" --`, branch))
	}
	equal(t, "1\n2\n2", f.sh(`for dir in . ../linked ../unborn; do cat $dir/a; git -C $dir status --porcelain; done`))
}

func TestAdvanceInUnusualCheckouts(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		setUp string
		want  files
	}{
		"git folder elsewhere": {`git init -q --separate-git-dir ../apart`, nil},
		"split index":          {`git config core.splitIndex true; git update-index --split-index`, nil},
		"no file modes":        {`git config core.fileMode false; chmod +x a`, files{"a": "two\n(other mode)"}},
		"sparse":               {`git sparse-checkout set --sparse-index other`, files{"d/b": gone}},
		"CRLF":                 {`git config core.autocrlf true; rm a d/b; git checkout -q .`, files{"a": "two\r\n", "d/b": "two\r\n"}},
		"a filter": {
			`git config filter.up.smudge 'tr a-z A-Z'; git config filter.up.clean 'tr A-Z a-z'
			mkdir .git/info; echo 'b filter=up' > .git/info/attributes; rm d/b; git checkout -q .`, files{"d/b": "TWO\n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, files{"a": "one\n", "d/b": "one\n"})
			edits := files{"a": "two\n", "d/b": "two\n"}
			commit := f.commit(edits)
			f.sh(c.setUp)
			must(t, f.advance(commit))
			equal(t, merged(edits, c.want), readFiles(t, f.root))
			equal(t, commit, f.sh(`git status --porcelain; git rev-parse HEAD`))
		})
	}
}

func TestAFailingFilterMovesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a": "1\n", ".gitattributes": "z filter=broken\n"})
	commit := f.commit(files{"a": "2\n", "z": "new\n"})
	f.sh(`git config filter.broken.smudge false; git config filter.broken.required true`)
	f.refuses(fault.LandFailed, func() error { return f.advance(commit) }, "broken")
}

// An edit in the same instant as the index's last write shows only by that time.
func TestAdvanceKeepsARacyEditVisible(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a": "1\n", "b": "1\n"})
	commit := f.commit(files{"b": "2\n"})
	f.sh(`git config core.trustctime false; touch -t 202001010000 a; git update-index -q --refresh
		echo 9 > a; touch -t 202001010000 a .git/index`)
	must(t, f.advance(commit))
	equal(t, " M a", f.sh(`git status --porcelain`))
}

func TestLandingsTakeTurns(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a": "1\n"})
	first, second := f.commit(files{"a": "first\n"}), f.commit(files{"b": "second\n"})
	other := Open(f.host, f.root, f.store)
	var waiting sync.WaitGroup
	var waited error
	f.pause = func() {
		if exists(filepath.Join(f.root, ".git", indexLock)) {
			f.pause = func() {}
			waiting.Go(func() { waited = other.Advance(t.Context(), "main", f.base, second) })
			brief, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
			defer cancel()
			if err := other.Advance(brief, "main", f.base, second); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("a second landing did not wait: %v", err)
			}
		}
	}
	must(t, f.advance(first))
	waiting.Wait()
	wantFault(t, waited, fault.BaseMoved)
	equal(t, files{"a": "first\n"}, readFiles(t, f.root))
}

func TestTip(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil)
	f.sh(`git branch topic/a; git tag tagged; git symbolic-ref refs/heads/alias refs/heads/main`)
	for branch, want := range map[string]string{"main": f.base, "topic/a": f.base, "topic/b": "", "tagged": "", "mai": ""} {
		commit, found, err := f.Tip(t.Context(), branch)
		if commit != want || found != (want != "") || err != nil {
			t.Errorf("Tip(%q) = %q, %v, %v", branch, commit, found, err)
		}
	}
	for _, branch := range []string{"", "-f", "HEAD", "a b", "a..b", "@{-1}", "m*", "a\x00", "refs/heads/x", "topic", "main/x", "alias"} {
		_, _, err := f.Tip(t.Context(), branch)
		wantFault(t, err, fault.InvalidInput)
	}
}
