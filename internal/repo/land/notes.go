package land

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

// Where evidence is kept: as notes of one envelope a line.
const (
	NotesRef = "refs/notes/landrail"
	// RemoteNotesRef is a remote's NotesRef as last seen. It is overwritten freely.
	RemoteNotesRef = NotesRef + "-remote"
)

const pushAttempts = 3 // others may push their notes between our fetch and our push

// Annotate adds a line to commit's note, unless it is there.
func (r *Repo) Annotate(ctx context.Context, commit string, line []byte) error {
	if err := checkIDs(commit); err != nil {
		return err
	}
	err := r.inTransaction(ctx, func(t *transaction) error {
		if err := t.breakNotesLock(ctx, NotesRef); err != nil {
			return err
		}
		_, err := t.addLines(ctx, NotesRef, commit, string(line))
		return err
	})
	return failed(err, "attach the evidence to %.7s", commit)
}

// A Noted is a commit with the text of its notes, local and fetched.
type Noted struct{ Commit, Tree, Notes string }

// Notes reads the notes of a revision. Commit is "" if that names none.
func (r *Repo) Notes(ctx context.Context, revision string) (noted Noted, err error) {
	git := r.git(r.root).Env("GIT_NO_LAZY_FETCH=1")
	noted.Commit, err = git.Line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if proc.ExitCode(err) > 0 || err == nil && checkIDs(noted.Commit) != nil {
		return Noted{}, nil
	} else if err != nil {
		return noted, err
	}
	noted.Tree, err = git.Line(ctx, "rev-parse", "--verify", noted.Commit+"^{tree}")
	if err != nil {
		return noted, err
	}
	for _, ref := range []string{NotesRef, RemoteNotesRef} {
		text, err := r.note(ctx, ref, noted.Commit)
		if err != nil {
			return noted, err
		}
		noted.Notes += text + "\n"
	}
	noted.Notes = strings.TrimSpace(noted.Notes)
	return noted, nil
}

func (r *Repo) note(ctx context.Context, ref, commit string) (string, error) {
	blob, err := r.git(r.root).Line(ctx, "notes", "--ref", ref, "list", commit)
	if err != nil {
		return "", unlessAbsent(err)
	}
	return r.git(r.root).Env("GIT_NO_LAZY_FETCH=1").Line(ctx, "cat-file", "blob", blob)
}

// addLines reports whether the note lacked any of them.
func (t *transaction) addLines(ctx context.Context, ref, commit, text string) (bool, error) {
	old, err := t.note(ctx, ref, commit)
	if err != nil {
		return false, err
	}
	lines := strings.Split(old, "\n")
	had := len(lines)
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if len(lines) == had {
		return false, nil
	}
	if err := os.WriteFile(t.temp("note"), []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		return false, err
	}
	// Git gets the lock as its input, so that it holds the lock until it ends, even if we die.
	return true, t.git(t.root).Stdin(t.lock).Run(ctx, "notes", "--ref", ref, "add", "-f", "-F", t.temp("note"), commit)
}

// breakNotesLock removes the lock that a killed git left on a ref of ours. A git that is still
// running removes its own.
func (t *transaction) breakNotesLock(ctx context.Context, ref string) error {
	lock := filepath.Join(t.common, ref+".lock")
	before, err := os.Lstat(lock)
	if err != nil {
		return nil
	}
	if err := sleep(ctx, lockTimeout); err != nil {
		return err
	}
	if now, err := os.Lstat(lock); err == nil && os.SameFile(before, now) && now.ModTime().Equal(before.ModTime()) {
		return os.Remove(lock)
	}
	return nil
}

// PushNotes adds the notes of commit and its ancestors to those on branch's push
// remote. It never forces, and the notes of other commits stay private.
func (r *Repo) PushNotes(ctx context.Context, branch, commit string) error {
	if err := checkIDs(commit); err != nil {
		return err
	}
	err := r.inTransaction(ctx, func(t *transaction) error {
		target, err := t.pushRemote(ctx, branch)
		if err != nil {
			return err
		}
		for _, ref := range []string{NotesRef, RemoteNotesRef} {
			if err := t.breakNotesLock(ctx, ref); err != nil {
				return err
			}
		}
		for attempt := 1; ; attempt++ {
			if rejected, err := t.pushNotes(ctx, target, commit); !rejected || attempt == pushAttempts {
				return err
			}
		}
	})
	if err == nil || ctx.Err() != nil {
		return err
	}
	return fault.New(fault.LandFailed, "%.7s was pushed, but its evidence in %s was not: %w", commit, NotesRef, err).
		ThenDo(fault.VerbLand.On("", "--push"))
}

func (t *transaction) pushNotes(ctx context.Context, target, commit string) (rejected bool, err error) {
	git := t.git(t.root)
	local, err := git.Line(ctx, "rev-parse", "--verify", "--quiet", NotesRef)
	if err != nil {
		return false, unlessAbsent(err)
	}
	if err := t.fetchNotes(ctx, target); err != nil {
		return false, err
	}
	added, withheld, err := t.shareNotes(ctx, commit)
	if err != nil {
		return false, err
	}
	if added {
		report, err := t.push(ctx, target, RemoteNotesRef+":"+NotesRef)
		if match := rejectedRef().FindStringSubmatch(report); match != nil && err != nil {
			return true, fmt.Errorf("%s: %w", match[1], err)
		} else if err != nil {
			return false, err
		}
	}
	if withheld {
		return false, nil
	}
	// The remote has all of ours, so from here a plain git fetch or push of the ref works.
	return false, git.Run(ctx, "update-ref", NotesRef, RemoteNotesRef, local)
}

// fetchNotes makes RemoteNotesRef what it is where target is pushed to.
func (t *transaction) fetchNotes(ctx context.Context, target string) error {
	git := t.git(t.root)
	if pushURL, err := git.Line(ctx, "remote", "get-url", "--push", "--", target); err == nil { // else target is a URL
		if fetchURL, _ := git.Line(ctx, "remote", "get-url", "--", target); fetchURL != pushURL {
			target = pushURL
		}
	}
	const noSuchRef = 2
	if err := t.runRemote(ctx, "ls-remote", "--exit-code", "--", target, NotesRef); proc.ExitCode(err) == noSuchRef {
		return git.Run(ctx, "update-ref", "-d", RemoteNotesRef)
	} else if err != nil {
		return err
	}
	return t.runRemote(ctx, "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc",
		"--recurse-submodules=no", "--refmap=", "--", target, "+"+NotesRef+":"+RemoteNotesRef)
}

// shareNotes copies the notes of tip and its ancestors to RemoteNotesRef.
func (t *transaction) shareNotes(ctx context.Context, tip string) (added, withheld bool, err error) {
	git := t.git(t.root)
	theirs, err := git.Line(ctx, "notes", "--ref", RemoteNotesRef, "list")
	if err != nil {
		return false, false, err
	}
	ours, err := git.Line(ctx, "notes", "--ref", NotesRef, "list")
	if err != nil || ours == "" {
		return false, true, err
	}
	shared := map[string]bool{}
	for pair := range strings.SplitSeq(theirs, "\n") {
		shared[pair] = true
	}
	for pair := range strings.SplitSeq(ours, "\n") {
		if shared[pair] {
			continue
		}
		blob, commit, _ := strings.Cut(pair, " ")
		if err := git.Run(ctx, "merge-base", "--is-ancestor", commit, tip); proc.ExitCode(err) > 0 { // or it was pruned
			withheld = true
			continue
		} else if err != nil {
			return false, false, err
		}
		text, err := git.Line(ctx, "cat-file", "blob", blob)
		if err != nil {
			return false, false, err
		}
		grew, err := t.addLines(ctx, RemoteNotesRef, commit, text)
		if err != nil {
			return false, false, err
		}
		added = added || grew
	}
	return added, withheld, nil
}
