package land

import (
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
)

func TestNotesJoinThoseOfOthersAndAreNeverForced(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil)
	commit, unpushed := f.commit(files{"a": "1\n"}), f.commit(files{"a": "2\n"})
	must(t, f.advance(commit))
	f.sh(`git init -q --bare ../remote; git init -q --bare ../mirror; git remote add origin ../mirror; git config remote.origin.pushurl ../remote
		git push -q origin main; mkdir -p .git/refs/notes; : >.git/refs/notes/landrail.lock`) // as a killed git leaves it
	const theirs = `git -C ../remote -c user.name=o -c user.email=o@example.com notes --ref landrail `
	f.sh(theirs + `add -m theirs main; ` + theirs + `add -m older main^`)
	before := f.sh(`git -C ../remote rev-parse ` + NotesRef)
	for range 2 {
		must(t, f.Annotate(t.Context(), commit, []byte("ours\n")))
	}
	equal(t, "ours", f.sh(`git notes --ref landrail show main`))

	// Someone else pushes between our fetch and our push, once.
	f.sh(`printf '%s\n' '#!/bin/sh' '[ ! -e raced ] || exit 0' 'touch raced; unset GIT_QUARANTINE_PATH GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES' \
		'git -c user.name=o -c user.email=o@example.com notes --ref landrail add -f -m raced main^' >../remote/hooks/pre-receive
		chmod +x ../remote/hooks/pre-receive`)
	must(t, f.PushNotes(t.Context(), "main", commit))
	equal(t, "theirs\nours\nraced", f.sh(theirs+`show main; `+theirs+`show main^`))
	f.sh(`git -C ../remote merge-base --is-ancestor ` + before + ` ` + NotesRef)
	pushed := f.sh(`git -C ../remote rev-parse ` + NotesRef)
	equal(t, pushed, f.sh(`git rev-parse `+NotesRef))

	must(t, f.Annotate(t.Context(), unpushed, []byte("private\n")))
	must(t, f.PushNotes(t.Context(), "main", commit))
	equal(t, pushed, f.sh(`git -C ../remote rev-parse `+NotesRef))
	equal(t, "private", f.sh(`git notes --ref landrail show `+unpushed))

	f.sh(`printf '#!/bin/sh\nexit 1\n' >../remote/hooks/pre-receive`)
	wantFault(t, f.PushNotes(t.Context(), "main", unpushed), fault.LandFailed, "its evidence", "hook declined")
}
