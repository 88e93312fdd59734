package land

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/shellscript"
	"github.com/landrail/landrail/internal/repo/git"
)

// A candidate holds a file that has a filter as the agent wrote it, so that the
// review and the search for secrets saw its content. The user's own git add
// turns that into a pointer or ciphertext; a commit of ours would not.

// checkFilters refuses a tree with a changed file that git add would record otherwise.
func (t *transaction) checkFilters(ctx context.Context, tree string, changes []change) error {
	ids := map[string]string{}
	var paths []string
	for _, c := range changes {
		if c.to.regular() && c.to.id != c.from.id {
			ids[c.path], paths = c.to.id, append(paths, c.path)
		}
	}
	draft := t.draft(t.root)
	if err := draft.Run(ctx, "read-tree", tree); err != nil {
		return err
	}
	// The change may add or remove an attribute, so both its own and the checkout's count.
	inTree, err := filtersOf(ctx, draft, paths, "--cached")
	if err != nil {
		return err
	}
	inCheckout, err := filtersOf(ctx, draft, paths)
	if err != nil {
		return err
	}
	for _, path := range paths {
		filter := cmp.Or(inTree[path], inCheckout[path])
		if filter == "" {
			continue
		}
		if isClean, why := t.isClean(ctx, filter, path, ids[path]); ctx.Err() != nil {
			return ctx.Err()
		} else if !isClean {
			var cause string
			if why != nil {
				cause = fmt.Sprintf(", which did not run (%v)", why)
			}
			return fault.New(fault.CheckoutConflict, "nothing landed: %q has to pass through your git filter %q%s; "+
				"apply the change, then add and commit it with git", path, filter, cause).
				ThenDo(fault.VerbLand.On("", "--apply"))
		}
	}
	return nil
}

// isClean reports whether a filter would leave a blob as it is. LFS is not
// asked: it may be absent, and it writes in .git.
func (t *transaction) isClean(ctx context.Context, filter, path, id string) (bool, error) {
	content, err := os.CreateTemp(t.scratch, "blob")
	if err != nil {
		return false, err
	}
	defer os.Remove(content.Name())
	defer content.Close()
	if err := t.draft(t.root).Stream(ctx, content, "cat-file", "blob", id); err != nil {
		return false, err
	}
	size, err := content.Seek(0, io.SeekCurrent)
	if err != nil {
		return false, err
	}
	blob := io.NewSectionReader(content, 0, size)
	if filter == "lfs" {
		_, isPointer, err := git.ReadPointer(blob)
		return isPointer || size == 0, err
	}
	cleaned, err := t.cleanID(ctx, t.root, filter, path, blob)
	return cleaned == id, err
}

// cleanID returns the id that git add would give content. It fails unless the filter has done its work.
func (t *transaction) cleanID(ctx context.Context, dir, filter, path string, content io.Reader) (string, error) {
	f, err := t.filtering(ctx, dir, clean, filter)
	if err != nil {
		return "", err
	}
	// Git takes the attributes from the working files, which need not have the change's.
	seen, err := filtersOf(ctx, f.Env("GIT_INDEX_FILE="+t.temp("no-index")), []string{path})
	switch {
	case err != nil:
		return "", err
	case seen[path] == "":
		if err := os.WriteFile(t.temp("attributes"), []byte("* filter="+filter+"\n"), 0o600); err != nil {
			return "", err
		}
		f.Runner = f.Config("core.attributesFile=" + t.temp("attributes"))
	case seen[path] != filter:
		return "", fmt.Errorf("your checkout still gives the file the filter %q", seen[path])
	}
	return f.clean(ctx, content, "hash-object", "--stdin", "--path", path)
}

// clean runs a git command that cleans files, and fails if a filter lacks its program, whatever its status.
func (f filtering) clean(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	for _, programs := range f.lost {
		if len(programs) > 0 {
			return "", fmt.Errorf("it cannot find %s", strings.Join(programs, " or "))
		}
	}
	command, err := f.Stdin(stdin).Command(ctx, args...)
	if err != nil {
		return "", err
	}
	stderr := proc.NewTail(8 << 10)
	command.Stderr = stderr
	out, err := proc.Output(ctx, command)
	if line := shellscript.LostProgramLine(stderr.String()); line != "" && len(f.lost) > 0 {
		return "", fmt.Errorf("it said %q", line)
	} else if err != nil {
		return "", fmt.Errorf("%w: %s", err, strings.TrimSpace(stderr.String()))
	}
	return string(bytes.TrimSpace(out)), nil
}

// KeepUnstored makes a landing treat as the user's edits even those parts of a
// file that their clean filter drops, and that git would therefore overwrite.
func (r *Repo) KeepUnstored() { r.keepUnstored = true }

// matchFiltered recognises the working files that are a side of their change
// once their filter is allowed for. It marks those that cannot be merged.
func (t *transaction) matchFiltered(ctx context.Context, c checkout, files []file) error {
	var paths []string
	for _, f := range files {
		if f.found.regular() && f.found.id != f.from.id && f.found.id != f.to.id {
			paths = append(paths, f.path)
		}
	}
	found, err := t.driversOf(ctx, c.Dir)
	if err != nil {
		return err
	}
	filters, err := found.of(ctx, t.draft(c.Dir), paths)
	for i, f := range files {
		files[i].filter = filters[f.path]
		if files[i].filter != "" && err == nil {
			err = t.matchSide(ctx, c, &files[i])
		}
	}
	return err
}

func (t *transaction) matchSide(ctx context.Context, c checkout, f *file) error {
	smudging, err := t.filtering(ctx, c.Dir, smudge, f.filter)
	if err != nil {
		return err
	}
	unfiltered, err := t.unfiltered(ctx, c.Dir)
	if err != nil {
		return err
	}
	digest := func(in git.Runner, side entry) string {
		sum := sha256.New()
		if !side.regular() || in.Stream(ctx, sum, "cat-file", "--filters", "--path="+f.path, side.id) != nil {
			return "none"
		}
		return fmt.Sprintf(" %x", sum.Sum(nil))
	}
	old := digest(smudging.Runner, f.from)
	if strings.HasSuffix(f.print, old) {
		f.found.id = f.from.id
		return nil
	}
	if strings.HasSuffix(f.print, digest(smudging.Runner, f.to)) {
		f.found.id = f.to.id
		return nil
	}
	// Merging plain text with ciphertext, or two ciphertexts, would destroy the user's edit.
	f.opaque = old != digest(unfiltered, f.from)
	if t.keepUnstored {
		return nil
	}
	content, err := os.Open(filepath.Join(c.Dir, f.path))
	if err != nil {
		return err
	}
	defer content.Close()
	// If the filter fails, the file counts as edited.
	if id, err := t.cleanID(ctx, c.Dir, f.filter, f.path, content); err == nil && (id == f.from.id || id == f.to.id) {
		f.found.id, f.opaque = id, false
	}
	return nil
}

// matchBytes recognises the working files that are a side of their change byte
// for byte, whatever a filter makes of them.
func (t *transaction) matchBytes(ctx context.Context, c checkout, files []file) error {
	var doubtful []*file
	var names []string
	for i, f := range files {
		if f.found.regular() && f.found.id != f.from.id && f.found.id != f.to.id {
			doubtful, names = append(doubtful, &files[i]), append(names, git.Quote(filepath.Join(c.Dir, f.path)))
		}
	}
	if len(names) == 0 {
		return nil
	}
	ids, err := t.draft(c.Dir).
		Stdin(git.Terminated(names, "\n")).
		Line(ctx, "hash-object", "--no-filters", "--stdin-paths")
	for i, id := range strings.Fields(ids) {
		if f := doubtful[i]; id == f.from.id || id == f.to.id {
			f.found.id = id
		}
	}
	return err
}
