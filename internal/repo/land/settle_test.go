package land

import "testing"

func TestALandingKnowsWhetherItTookEffect(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a": "1\n"})
	tree, commit := f.candidate(files{"a": "2\n"}), f.commit(files{"a": "2\n"})
	want := func(applied, advanced bool) {
		t.Helper()
		done, err := f.Applied(t.Context(), f.tree, tree)
		must(t, err)
		equal(t, applied, done)
		done, err = f.Advanced(t.Context(), "main", commit)
		must(t, err)
		equal(t, advanced, done)
	}
	f.write(files{".git/index.lock": ""})
	want(false, false)
	f.write(files{".git/index.lock": gone})
	must(t, f.Apply(t.Context(), f.tree, tree))
	want(true, false)
	must(t, f.advance(commit))
	want(true, true)
	f.sh(`git reset -q --hard HEAD^; git reflog expire --expire=now --all; rm .git/ORIG_HEAD; git prune`)
	want(false, false)
}
