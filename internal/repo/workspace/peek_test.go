package workspace

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPeekSeesWhatASnapshotWouldAndChangesNothing(t *testing.T) {
	f := newFixture(t, files{
		"same-size": "aaa", "gone": "x", "run": "x", "file": "x", "dir/a": "x", "linked/a": "x", "piped": "x",
		".env": "s", ".gitignore": "*.log\n",
	})
	outside := t.TempDir()
	f.write(outside, files{"a": "the user's own"})
	slot := f.acquire("1")
	f.work(slot, f.base.Tree)
	f.equal("untouched", must(slot.Peek(t.Context())), f.base.Tree)

	f.sh(slot.work.dir, `
		printf bbb >same-size; rm -r gone file dir linked piped; chmod +x run; mkdir file; printf in >file/in
		printf dir >dir; ln -s '`+outside+`' linked; mkfifo piped file/.gitignore; touch ignored.log; printf new >.env`)
	const list = "ls -lAiR . ../work.index ../work.record"
	before := f.sh(slot.work.dir, list)
	peeked := must(slot.Peek(t.Context()))
	f.equal("the checkout", f.sh(slot.work.dir, list), before)
	f.equal("the tree", f.tree(peeked), files{
		"same-size": "bbb", "run": "x", "file/in": "in", "dir": "dir", "linked": "-> " + outside,
		".env": "s", ".gitignore": "*.log\n",
	})
	f.equal("the snapshot", f.snapshot(slot).Tree, peeked)
}

// A folder can become a symlink between the scan that lists a file and the copy of it.
func TestALiveCopyFollowsNoLinkOutOfTheCheckout(t *testing.T) {
	f := emptyFixture(t)
	checkout, outside, copies := t.TempDir(), t.TempDir(), t.TempDir()
	f.write(outside, files{"a": "the user's own"})
	f.ok(os.Symlink(outside, filepath.Join(checkout, "dir")))
	live := must(os.OpenRoot(checkout))
	defer live.Close()
	if err := copyLive(t.Context(), live, copies, []string{"dir/a"}); err == nil || has(copies, "dir/a") {
		t.Errorf("copied a file from outside the checkout, with the error %v", err)
	}
}
