package land

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
)

func (f *fixture) applyTree(tree string) error { return f.Apply(f.t.Context(), f.tree, tree) }

func TestApplyChangesOnlyWorkingFiles(t *testing.T) {
	t.Parallel()
	f := newFixture(t, everyBase)
	edits := maps.Clone(everyEdit)
	if runtime.GOOS == "linux" {
		edits["latin-\xe9"] = "x\n"
	}
	tree := f.candidate(edits)
	f.write(files{"keep": "mine\n"})
	before := readFiles(t, filepath.Join(f.root, ".git"))
	for range 2 {
		must(t, f.applyTree(tree))
		equal(t, merged(everyBase, edits, files{"keep": "mine\n"}), readFiles(t, f.root))
		equal(t, before, readFiles(t, filepath.Join(f.root, ".git")))
	}

	must(t, f.advance(f.commit(edits)))
	equal(t, " M keep", f.sh(`git status --porcelain`))
}

func TestApplyMergesWithWhatMovedOn(t *testing.T) {
	t.Parallel()
	const text = "1\n2\n3\n4\n5\n6\n7\n"
	f := newFixture(t, files{"committed": text, "edited": text, "mode": text, "same": text, "removed": text})
	tree := f.candidate(files{"committed": text + "8\n", "edited": text + "8\n", "mode": text + "8\n", "same": "s\n", "removed": gone})
	f.write(files{"committed": "0\n" + text})
	f.sh(`git commit -qam newer; git config core.autocrlf true; chmod +x mode`)
	f.write(files{"edited": "0\r\n1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\n", "same": "s\n", "removed": gone})
	must(t, f.applyTree(tree))
	const both = "0\r\n1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\n8\r\n"
	equal(t, files{"committed": both, "edited": both, "mode": both[3:] + "(other mode)", "same": "s\n"}, readFiles(t, f.root))
}

// With repeated lines, git would merge this change into its own result again.
func TestApplyDoesNotMergeTwice(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a": "b\na\nb\nb\nb\n"})
	tree := f.candidate(files{"a": "b\na\nb\nb\nb\nb\n"})
	f.write(files{"a": "b\na\nb\nb\na\nb\n"})
	for range 2 {
		must(t, f.applyTree(tree))
		equal(t, files{"a": "b\na\nb\nb\na\nb\nb\n"}, readFiles(t, f.root))
	}
}

func TestApplyRefusesAConflictAndChangesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ setUp, says string }{
		"the same line":       {`echo mine > edit`, `"edit"`},
		"a committed line":    {`echo mine > edit; git commit -qam newer`, `"edit"`},
		"a binary":            {`echo mine >> binary`, `"binary"`},
		"a symlink":           {`rm link; ln -s mine link`, `"link"`},
		"an edited removal":   {`echo mine >> remove/me`, `"remove/me"`},
		"a removed edit":      {`rm edit`, `"edit"`},
		"a file in the way":   {`echo mine > new`, `"new"`},
		"a folder in the way": {`echo mine > to-file/a/mine`, `"to-file/a/mine"`},
		"a merge":             {`git merge -q --no-ff --no-commit $(git commit-tree -p HEAD -m side HEAD^{tree})`, "a merge"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, everyBase)
			tree := f.candidate(everyEdit)
			f.sh(c.setUp)
			f.refuses(fault.CheckoutConflict, func() error { return f.applyTree(tree) }, c.says, f.root)
		})
	}
}

func TestApplyPutsFilesBackWhenOneIsEditedMeanwhile(t *testing.T) {
	t.Parallel()
	f := newFixture(t, everyBase)
	tree := f.candidate(everyEdit)
	f.meanwhile("edit", "2\n", `echo mine > script`)
	wantFault(t, f.applyTree(tree), fault.CheckoutConflict, `"script"`)
	equal(t, merged(everyBase, files{"script": "mine\n"}), readFiles(t, f.root))
}

func TestApplyNeverWritesInTheGitFolder(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a": "1\n"})
	tree := f.sh(`export GIT_DIR="$1"; blob=$(echo x | git hash-object -w --stdin)
		inner=$(printf '100644 blob %s\tplanted\n' $blob | git mktree)
		printf '040000 tree %s\t.git\n' $inner | git mktree`, f.store)
	f.refuses(fault.LandFailed, func() error { return f.applyTree(tree) }, ".git/planted")
}

func TestAnUnusableJournalIsRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a": "1\n"})
	tree := f.candidate(files{"a": "2\n"})
	path := filepath.Join(f.root, ".git", "landrail", "landing")
	must(t, writeRecord(path, journalRecord{Version: formatVersion + 1}))
	f.refuses(fault.FormatTooNew, func() error { return f.applyTree(tree) })
	must(t, os.Truncate(path, 10))
	f.refuses(fault.LandFailed, func() error { return f.applyTree(tree) }, "damaged")
}
