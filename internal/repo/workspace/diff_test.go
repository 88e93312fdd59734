package workspace

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
)

func TestChangesDiffAndAdded(t *testing.T) {
	f := newFixture(t, files{
		".gitattributes": "* -diff\n", "a-binary": "\x00old", "gone": "1\n2\n", "link": "x\n", "mode": "m\n", "shrunk": "1\n2\n",
		"te\nxt": "keep\nold\n", "z": "z\n",
	})
	long := strings.Repeat("diff +", 40_000)
	slot := f.acquire("1")
	work := f.work(slot, f.base.Tree)[0].Source
	f.write(work, files{"a-binary": "\x00new", "new": "n\n", "shrunk": "1\n", "te\nxt": "++ b\nkeep\ndiff --git\n" + long + "\nend", "z": "z\nlast\n"})
	f.sh(work, "rm gone link; ln -s target link; chmod +x mode")
	from, to := f.base.Tree, f.snapshot(slot).Tree

	f.equal("changes", must(f.repo.Changes(t.Context(), from, to)), []repo.Change{
		{Path: "a-binary", Status: "modified", Added: 1, Removed: 1}, {Path: "gone", Status: "deleted", Removed: 2}, {Path: "link", Status: "modified", Added: 1, Removed: 1}, {Path: "mode", Status: "modified"},
		{Path: "new", Status: "added", Added: 1}, {Path: "shrunk", Status: "modified", Removed: 1}, {Path: "te\nxt", Status: "modified", Added: 4, Removed: 1}, {Path: "z", Status: "modified", Added: 1},
	})
	var patch strings.Builder
	f.ok(f.repo.Diff(t.Context(), &patch, from, to))
	if !strings.Contains(patch.String(), "\n+last\n") {
		t.Errorf("an attribute hid a change:\n%.500s", patch.String())
	}

	gains := files{}
	f.ok(f.repo.Added(t.Context(), from, to, func(path string, content io.Reader) error {
		gains[path] = string(must(io.ReadAll(content)))
		return nil
	}))
	f.equal("gains", gains, files{"a-binary": "new", "link": "target", "new": "n\n", "te\nxt": "++ b\ndiff --git\n" + long + "\nend\n", "z": "last\n"})

	stop := errors.New("stop")
	err := f.repo.Added(t.Context(), from, to, func(path string, content io.Reader) error {
		if path == "z" { // every earlier file went unread
			f.equal("last", string(must(io.ReadAll(content))), "last\n")
			return stop
		}
		return nil
	})
	if !errors.Is(err, stop) {
		t.Errorf("got %v, want the visitor's error", err)
	}
}

func TestReadFile(t *testing.T) {
	f := newFixture(t, files{
		"AGENTS.md": "rules", "d/link": "-> ../AGENTS.md", ".env": "secret", "leak": "-> .env", "private/a": "p", "via": "-> private",
		"out": "-> /etc/passwd", "loop": "-> loop", "empty": "", "huge": strings.Repeat("x", maxFile+1),
	})
	f.view.Rules = []string{"private/"}
	found := files{}
	for _, name := range []string{"AGENTS.md", "d/link", "empty", ".env", "leak", "private/a", "via/a", "out", "loop", "d", "none", "../x", "", "a\nb"} {
		content, ok, err := f.repo.ReadFile(t.Context(), f.base, f.view, name)
		if f.ok(err); ok {
			found[name] = string(content)
		}
	}
	f.equal("files", found, files{"AGENTS.md": "rules", "d/link": "rules", "empty": ""})
	_, _, err := f.repo.ReadFile(t.Context(), f.base, f.view, "huge")
	f.refused(err, fault.InvalidInput)
}

func TestWithheld(t *testing.T) {
	f := newFixture(t, files{".env": "old", "a": "plain"})
	f.commit(files{".env": "new", "testdata/k.pem": "key", "testdata/huge.pem": strings.Repeat("x", maxFile+1)})
	withheld := func(view repo.View) (texts []string) {
		for _, content := range must(f.repo.Withheld(t.Context(), f.base, view)) {
			texts = append(texts, string(content))
		}
		return texts
	}
	f.equal("by default", withheld(repo.View{}), []string{})
	f.equal("checks_read", withheld(repo.View{ChecksRead: []string{"testdata/**"}}), []string{"key"})
	f.equal("history", withheld(repo.View{History: true}), []string{})
}

func TestRebase(t *testing.T) {
	f := newFixture(t, files{"a": "1\n2\n3\n4\n5\n", ".env": "old", ".gitattributes": "a merge=union\n"})
	base, slot := f.base, f.acquire("1")
	tree := f.edit(slot, base.Tree, `printf 'mine\n2\n3\n4\n5\n' >a`).Tree
	f.ok(slot.Release())

	f.commit(files{"a": "1\n2\n3\n4\ntheirs\n", "c": "c", ".env": "new"})
	merged, conflicts, err := f.repo.Rebase(t.Context(), "1", base, tree, f.base)
	f.ok(err)
	f.equal("conflicts", conflicts, []string{})
	f.equal("merged", f.tree(merged), files{"a": "mine\n2\n3\n4\ntheirs\n", "c": "c", ".env": "new", ".gitattributes": "a merge=union\n"})
	f.equal("rescue", f.rescue("1"), files(nil))
	// Even a slot on the old base hides the merged tree's excluded files, and carries them over.
	stale := must(f.repo.Acquire(t.Context(), "1", base, f.view))
	defer func() { _ = stale.Release() }()
	f.equal("revised", f.tree(f.edit(stale, merged, "test ! -e .env; rm c").Tree)[".env"], "new")

	f.commit(files{"a": "theirs\n2\n3\n4\n5\n"})
	merged, conflicts, err = f.repo.Rebase(t.Context(), "1", base, tree, f.base)
	f.ok(err)
	f.equal("conflicts", conflicts, []string{"a"})
	if text := f.tree(merged)["a"]; !strings.Contains(text, "theirs\n=======\nmine\n") {
		t.Errorf("no markers in %q", text)
	}
}
