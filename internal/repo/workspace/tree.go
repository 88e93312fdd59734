package workspace

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/landrail/landrail/internal/repo/git"
)

// Modes of tree entries.
const (
	modeAbsent  = "000000"
	modeFolder  = "040000"
	modeSymlink = "120000"
	modeGitlink = "160000"
)

// identity signs the commits that exist only in our own git folders.
const identity = "landrail <landrail@localhost>"

// An entry is one path of a tree.
type entry struct{ Path, Mode, ID string }

// A difference is a path's entry in the later of two trees.
type difference struct {
	entry
	status string // git's letter
	before entry  // in the earlier tree
}

// parseDifference reads the two fields that diff-tree --raw -z gives for a path.
func parseDifference(header, name string) difference {
	fields := strings.Fields(header) // :mode mode id id status
	return difference{
		entry:  entry{Path: name, Mode: fields[1], ID: fields[3]},
		before: entry{Path: name, Mode: fields[0][len(":"):], ID: fields[2]},
		status: fields[4],
	}
}

// eachDifference runs a command that prints --raw -z records and nothing else.
func eachDifference(ctx context.Context, in git.Runner, visit func(difference), args ...string) error {
	header := ""
	return in.Each(ctx, func(field string) {
		if header == "" {
			header = field
			return
		}
		visit(parseDifference(header, field))
		header = ""
	}, args...)
}

// edit returns tree with the entries set, or removed where their mode is
// modeAbsent. Fast-import reads only the folders on the way to them, where an
// index would hold every file.
func (r *Repo) edit(ctx context.Context, tree string, entries []entry) (string, error) {
	if len(entries) == 0 {
		return tree, nil
	}
	var script strings.Builder
	fmt.Fprintf(&script, "commit refs/edit\ncommitter %s 0 +0000\ndata 0\nM %s %s \"\"\n", identity, modeFolder, tree)
	for _, e := range entries {
		if e.Mode == modeAbsent {
			fmt.Fprintf(&script, "D %s\n", git.Quote(e.Path))
		} else {
			fmt.Fprintf(&script, "M %s %s %s\n", e.Mode, e.ID, git.Quote(e.Path))
		}
	}
	script.WriteString("ls \"\"\n\nreset refs/edit\n\ndone\n") // the reset leaves the ref unwritten
	answer, err := r.store.Stdin(strings.NewReader(script.String())).Line(ctx, "fast-import", "--quiet", "--done")
	if err != nil {
		return "", err
	}
	var edited string
	if _, err := fmt.Sscanf(answer, modeFolder+" tree %s", &edited); err != nil {
		return "", fmt.Errorf("fast-import answered %q: %w", answer, err)
	}
	return edited, nil
}

// without returns tree less the entries.
func (r *Repo) without(ctx context.Context, tree string, entries []entry) (string, error) {
	removals := make([]entry, len(entries))
	for i, e := range entries {
		removals[i] = entry{Path: e.Path, Mode: modeAbsent}
	}
	return r.edit(ctx, tree, removals)
}

// eachBlob streams the content of the entries, in order.
func eachBlob(
	ctx context.Context,
	in git.Runner,
	entries []entry,
	visit func(e entry, size int64, content io.Reader) error,
) error {
	if len(entries) == 0 {
		return nil
	}
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = e.ID
	}
	return in.Stdin(git.Terminated(ids, "\n")).Read(ctx, func(out *bufio.Reader) error {
		for _, e := range entries {
			var size int64
			if _, err := fmt.Fscanf(out, "blob %d\n", &size); err != nil {
				return fmt.Errorf("read the blob of %q: %w", e.Path, err)
			}
			content := &io.LimitedReader{R: out, N: size}
			if err := visit(e, size, content); err != nil {
				return err
			}
			if _, err := out.Discard(int(content.N) + len("\n")); err != nil {
				return err
			}
		}
		return nil
	}, "cat-file", "--batch=%(objecttype) %(objectsize)", "--buffer")
}
