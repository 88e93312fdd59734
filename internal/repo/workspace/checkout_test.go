package workspace

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAMovedCheckoutEqualsAFreshOne(t *testing.T) {
	f := newFixture(t, files{"keep": "1"})
	slot := f.acquire("1")
	blobs := []string{must(writeObject(t.Context(), f.repo.store, "blob", "keep")), must(writeObject(t.Context(), f.repo.store, "blob", "a"))}
	name := rapid.StringMatching(`([a*]/){0,2}(a|\*|-f|:x|é)`)
	mode := rapid.SampledFrom([]string{"100644", "100644", "100755", "120000", modeGitlink})
	describe := func(c checkout) string {
		return f.sh(c.dir, `find . -printf '%p %y %m %l\n' | sort; find . -type f | sort | xargs cat`) +
			fmt.Sprint(must(c.git.Fields(t.Context(), "ls-files", "-z", "--stage")))
	}
	var trees [][]entry
	for seed := range 30 {
		var entries []entry
		for i, file := range rapid.SliceOfNDistinct(name, 0, 4, rapid.ID).Example(seed) {
			if !slices.ContainsFunc(entries, func(e entry) bool { return under(e.Path, file) || under(file, e.Path) }) {
				e := entry{file, mode.Example(seed*4 + i), blobs[(seed+i)%2]}
				if e.Mode == modeGitlink {
					e.ID = f.base.Commit
				}
				entries = append(entries, e)
			}
		}
		trees = append(trees, entries)
	}
	// As a pattern, ":keep" names the file keep.
	trees = append(trees, nil, []entry{{":keep", "100644", blobs[1]}})
	for _, kind := range []entry{{"a", "100644", blobs[0]}, {"a", "120000", blobs[0]}, {"a", modeGitlink, f.base.Commit}} {
		trees = append(trees, []entry{kind}, []entry{{"a/a", "100644", blobs[1]}}, []entry{kind})
	}
	for _, how := range []movement{trusting, restoring} {
		moved, from := f.repo.checkout(slot.dir, "moved"), ""
		for step, entries := range trees {
			to := must(f.repo.edit(t.Context(), f.base.Tree, entries))
			if how == restoring && from != "" && step%3 == 0 {
				f.sh(moved.dir, []string{"rm keep", "echo other >keep"}[step%2])
			}
			fresh := f.repo.checkout(t.TempDir(), "fresh")
			f.ok(fresh.move(t.Context(), "", to, nil, how))
			f.ok(moved.move(t.Context(), from, to, nil, how))
			f.equal(fmt.Sprint(how, " to ", entries), describe(moved), describe(fresh))
			from = to
		}
	}
}
