package land

import (
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
)

const notebookAttributes = "*.nb filter=strip\n"

func TestAFilterThatDidNotRunCommitsNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{".gitattributes": notebookAttributes})
	tree := f.candidate(files{"new.nb": "code\nOUTPUT\n"})
	for _, setting := range [][2]string{
		{"clean", "nb-strip"}, {"clean", ".venv/bin/strip"}, {"clean", "false"}, {"clean", "nb-strip; cat"},
		{"clean", "nb-strip 2>/dev/null || cat"}, {"clean", "if command -v nb-strip >/dev/null; then nb-strip; else cat; fi"},
		{"process", "nb-strip"},
	} {
		f.sh(`git config filter.strip.$1 "$2"`, setting[0], setting[1])
		f.refuses(fault.CheckoutConflict, func() error {
			_, err := f.Commit(t.Context(), tree, f.base, "change")
			return err
		}, "did not run", "--apply")
		f.write(files{"first.nb": "OUTPUT\n"})
		f.refuses(fault.LandFailed, func() error { return f.FirstCommit(t.Context(), []string{"first.nb"}) }, "did not run")
	}
}

func TestAFilterFindsTheUsersProgramInTheCheckout(t *testing.T) {
	t.Parallel()
	const strip = "#!/bin/sh\necho $0 | grep -o '[^/]*/bin' >>~/ran; grep -v OUTPUT\n"
	f := newFixture(t, files{"tracked/bin/nb-strip": strip})
	f.write(files{".venv/bin/nb-strip": strip})
	f.sh(`git config filter.strip.clean nb-strip`)
	f.UserPath(f.root + "/tracked/bin:" + f.root + "/.venv/bin:" + f.host.Get("PATH"))
	// The change itself brings the attribute.
	_, err := f.Commit(t.Context(), f.candidate(files{".gitattributes": notebookAttributes, "new.nb": "OUTPUT\ncode\n"}), f.base, "change")
	wantFault(t, err, fault.CheckoutConflict, `"strip"; apply`)
	must(t, f.advance(f.commit(files{".gitattributes": notebookAttributes, "new.nb": "code\n"})))
	equal(t, ".venv/bin", f.ran())
}

func TestApplyKeepsEditsBehindAFilter(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{".gitattributes": notebookAttributes + "secret filter=crypt\n", "a.nb": "1\n2\n3\n", "secret": "N\nO\nP\n"})
	f.sh(`git config filter.strip.clean 'grep -v OUTPUT'
		git config filter.crypt.clean 'tr A-M N-Z'; git config filter.crypt.smudge 'tr N-Z A-M'`)
	f.KeepUnstored()
	tree := f.candidate(files{"a.nb": "one\n2\n3\n", "secret": "Z\nO\nP\n"})
	apply := func() error { return f.Apply(t.Context(), f.tree, tree) }
	f.write(files{"a.nb": "1\n2\n3\nOUTPUT\n", "secret": "A\nB\nD\n"})
	f.refuses(fault.CheckoutConflict, apply, `"secret"`, `"crypt"`)

	f.write(files{"secret": "A\nB\nC\n"})
	for range 2 {
		must(t, apply())
		equal(t, "one\n2\n3\nOUTPUT\nM\nB\nC", f.sh(`cat a.nb secret`))
	}
}
