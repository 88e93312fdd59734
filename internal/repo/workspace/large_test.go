package workspace

import (
	"fmt"
	"io"
	"testing"

	"github.com/landrail/landrail/internal/base/privatefs"
)

// Git dies here if it asks for as much memory as one of these files would take.
func TestNoCommandLoadsALargeFile(t *testing.T) {
	f := newFixture(t, files{".gitignore": "*.dump\n", "grows": "small\n", "text": "a\n"})
	f.wrapGit(fmt.Sprint("export GIT_ALLOC_LIMIT=", maxShown))
	f.reopen()
	large := fmt.Sprintf("large() { yes $1 | head -c %d >$1; }; ", maxShown+4096)
	slot, last := f.acquire("1"), f.base.Tree
	for _, script := range []string{
		"large stashed; git stash -qu; large core; large grows; echo b >text",
		"mv core core.dump; echo more >>grows; echo c >text",
		"rm core.dump",
	} {
		saved := f.implement(slot, last, large+script)
		f.equal("asides", len(saved.Asides), 1)
		discard := func(_ string, content io.Reader) error { _, err := io.Copy(io.Discard, content); return err }
		must(f.repo.Changes(t.Context(), last, saved.Tree))
		f.ok(f.repo.Diff(t.Context(), io.Discard, last, saved.Tree))
		f.ok(f.repo.Patch(t.Context(), io.Discard, last, saved.Tree, discard))
		f.ok(f.repo.Added(t.Context(), last, saved.Tree, discard))
		f.clean(slot, saved.Tree, ForChecks)
		last = saved.Tree
	}
	f.equal("changes", f.changedPaths(last), []string{"grows", "text"})
	f.ok(slot.Release())
	idle := must(OpenIdle(t.Context(), f.host, f.repo.Dir()))
	defer idle.Close()
	must(idle.Collect(t.Context(), Needs{}, privatefs.Remover{}))
}
