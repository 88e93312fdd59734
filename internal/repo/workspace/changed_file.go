package workspace

import (
	"context"
	"io"
	"strings"

	"github.com/landrail/landrail/internal/base/settingsfile"
	"github.com/landrail/landrail/internal/repo"
)

// ChangedFiles lists the files that differ between two trees, with renames paired. It counts no lines.
func (r *Repo) ChangedFiles(ctx context.Context, from, to string) (files []repo.ChangedFile, err error) {
	if err := checkIDs(from, to); err != nil {
		return nil, err
	}
	fields, err := r.store.Fields(ctx, "diff-tree", "-r", "-z", "--raw", "--find-renames", from, to)
	for ; len(fields) >= 2; fields = fields[2:] {
		d := parseDifference(fields[0], fields[1])
		if strings.HasPrefix(d.status, "R") && len(fields) >= 3 { // a second path follows
			fields = fields[1:]
			d.Path = fields[1]
		}
		var file repo.ChangedFile
		if d.before.Mode != modeAbsent {
			file.Old = repo.FileVersion(d.before)
		}
		if d.Mode != modeAbsent {
			file.New = repo.FileVersion(d.entry)
		}
		files = append(files, file)
	}
	return files, err
}

// withChange returns from with only the one file changed.
func (r *Repo) withChange(ctx context.Context, from string, file repo.ChangedFile) (string, error) {
	var edits []entry
	if file.Old.Path != "" && file.Old.Path != file.New.Path {
		edits = append(edits, entry{Path: file.Old.Path, Mode: modeAbsent})
	}
	if file.New.Path != "" {
		edits = append(edits, entry(file.New))
	}
	return r.edit(ctx, from, edits)
}

// DiffFile is Diff for one of the ChangedFiles. Its cost does not grow with the rest of the change.
// A file that takes a folder's place comes with the deletions of that folder's files.
func (r *Repo) DiffFile(ctx context.Context, w io.Writer, from string, file repo.ChangedFile) error {
	to, err := r.withChange(ctx, from, file)
	if err != nil {
		return err
	}
	return r.Diff(ctx, w, from, to)
}

// ReadVersion returns a regular file's content. It reports false for a file that is too large to compare,
// and for a settings file, whose credentials only Diff knows to leave out.
func (r *Repo) ReadVersion(ctx context.Context, file repo.FileVersion) (content []byte, found bool, err error) {
	if !file.Regular() || settingsfile.Is(file.Path) {
		return nil, false, nil
	}
	err = eachBlob(ctx, r.store, []entry{entry(file)}, func(_ entry, size int64, blob io.Reader) error {
		if size > maxShown {
			return nil
		}
		content, found = make([]byte, size), true
		_, err := io.ReadFull(blob, content)
		return err
	})
	return content, found && err == nil, err
}

// LooksGenerated reports whether a file starts with a generator's notice or is minified.
func LooksGenerated(content []byte) bool {
	return looksGenerated(content[:min(len(content), generatedHead)])
}
