package workspace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/landrail/landrail/internal/repo"
)

// maxShown is the size of the largest file whose lines are compared. That takes
// many times a file's size in memory. Package git sets the same limit for git itself.
const maxShown = 8 << 20

// A counted is a difference together with its numbers of lines, as git sees them.
type counted struct {
	difference
	added, removed int
	binary         bool
}

// A comparison is a cached result of count.
type comparison struct {
	from, to string
	all      []counted
}

// count returns a list that its callers share, and must not change.
func (r *Repo) count(ctx context.Context, from, to string) ([]counted, error) {
	if err := checkIDs(from, to); err != nil {
		return nil, err
	}
	if last := r.lastCount.Load(); last != nil && last.from == from && last.to == to {
		return last.all, nil
	}
	fields, err := r.store.Fields(ctx, "diff-tree", "-r", "-z", "--raw", "--numstat", from, to)
	if err != nil {
		return nil, err
	}
	// Two raw fields for every path come first, then one of numbers for each.
	all := make([]counted, len(fields)/3)
	for i, numbers := range fields[2*len(all):] {
		c := &all[i]
		c.difference = parseDifference(fields[2*i], fields[2*i+1])
		c.binary = strings.HasPrefix(numbers, "-")
		if c.binary {
			continue
		}
		if _, err := fmt.Sscan(numbers, &c.added, &c.removed); err != nil {
			return nil, fmt.Errorf("count the lines of %q: %w", c.Path, err)
		}
	}
	r.lastCount.Store(&comparison{from: from, to: to, all: all})
	return all, nil
}

// Changes lists the paths that differ between two trees, in git's order.
func (r *Repo) Changes(ctx context.Context, from, to string) ([]repo.Change, error) {
	changes, _, err := r.Compare(ctx, from, to)
	return changes, err
}

// Compare returns what Changes does, and also lists the files whose new content Diff cannot
// show and that are not plainly assets. A file that is only deleted or moved
// has no new content.
func (r *Repo) Compare(ctx context.Context, from, to string) (changes []repo.Change, unreadable []string, err error) {
	all, err := r.count(ctx, from, to)
	if err != nil {
		return nil, nil, err
	}
	pairs, lines := binaryPairs(all), map[string]*lineCounter{}
	err = r.render(ctx, pairs, func(rendered renderings) error {
		for _, pair := range pairs {
			switch name := pair.after.Path; {
			case pair.sameContent():
			case rendered.shows(pair):
				lines[name] = &lineCounter{}
				if err := r.hunks(ctx, lines[name], pair, rendered); err != nil {
					return err
				}
			case pair.after.Mode != modeAbsent && !isAsset(name, rendered[pair.after.ID].head):
				unreadable = append(unreadable, name)
			}
		}
		return nil
	})
	for _, c := range all {
		change := repo.Change{Path: c.Path, Status: "modified", Added: c.added, Removed: c.removed}
		switch c.status {
		case "A":
			change.Status = "added"
		case "D":
			change.Status = "deleted"
		}
		if shown := lines[c.Path]; shown != nil {
			change.Added, change.Removed = shown.added, shown.removed
		}
		changes = append(changes, change)
	}
	return changes, unreadable, err
}

// Diff writes the patch from one tree to another, for reading. Renames are
// paired, text is shown even with a NUL byte in it, UTF-16 and UTF-32 are
// decoded, and other files are only named. No attribute of the repository applies.
// A settings file is shown without the credentials that it has in from.
func (r *Repo) Diff(ctx context.Context, w io.Writer, from, to string) error {
	from, to, _, err := r.forReading(ctx, from, to)
	if err != nil {
		return err
	}
	all, err := r.count(ctx, from, to)
	if err != nil {
		return err
	}
	pairs := binaryPairs(all)
	if err := r.textPatch(ctx, w, from, to, pairs); err != nil {
		return err
	}
	return r.render(ctx, pairs, func(rendered renderings) error {
		for _, pair := range pairs {
			if err := r.show(ctx, w, pair, rendered); err != nil {
				return err
			}
		}
		return nil
	})
}

// Added calls visit with what each file gains, for a search: the added lines of
// a modified text file, and the whole content of a new or binary one. NUL bytes
// are left out, and UTF-16 is also given decoded. Content is streamed, and is
// valid only during the call. An error from visit is returned as it is.
func (r *Repo) Added(ctx context.Context, from, to string, visit func(path string, content io.Reader) error) error {
	from, to, _, err := r.forReading(ctx, from, to)
	if err != nil {
		return err
	}
	all, err := r.count(ctx, from, to)
	if err != nil {
		return err
	}
	var whole, binary []entry
	var modified []counted
	for _, c := range all {
		if c.Mode != modeAbsent && c.Mode != modeGitlink && (c.status != "M" || c.binary) {
			whole = append(whole, c.entry)
		}
		if c.status == "M" && c.binary {
			binary = append(binary, c.entry)
		} else if c.status == "M" {
			modified = append(modified, c)
		}
	}
	if err := r.eachSearchable(ctx, whole, visit); err != nil || len(modified) == 0 {
		return err
	}
	if to, err = r.without(ctx, to, binary); err != nil { // so that git does not load them
		return err
	}
	return r.store.Read(ctx, func(patch *bufio.Reader) error {
		for _, c := range modified {
			lines := &addedLines{patch: patch}
			if c.added > 0 {
				if err := visit(c.Path, withoutNULs{in: lines}); err != nil {
					return err
				}
			}
			if _, err := io.Copy(io.Discard, lines); err != nil {
				return err
			}
		}
		return nil
	}, "diff-tree", "--patch", "--unified=0", "--diff-filter=M", "--no-ext-diff", "--no-textconv", from, to)
}

func (r *Repo) eachSearchable(
	ctx context.Context,
	files []entry,
	visit func(path string, content io.Reader) error,
) error {
	return eachBlob(ctx, r.store, files, func(e entry, size int64, content io.Reader) error {
		text, err := searchable(size, content)
		if err != nil {
			return err
		}
		return visit(e.Path, text)
	})
}

// addedLines reads the added lines of the next file in a patch, in bounded
// memory however long they are.
type addedLines struct {
	patch   *bufio.Reader
	pending []byte
	begun   bool // past the file's own "diff --git"
	inHunks bool // past its "+++"
	midLine bool
	wanted  bool // the current line is an added one
}

func (a *addedLines) Read(p []byte) (int, error) {
	for len(a.pending) == 0 {
		if !a.midLine {
			start, err := a.patch.Peek(len("diff "))
			if len(start) == 0 {
				return 0, err
			}
			if a.begun && string(start) == "diff " {
				return 0, io.EOF
			}
			a.begun, a.inHunks = true, a.inHunks || start[0] == '@'
			a.wanted = a.inHunks && start[0] == '+'
			if a.wanted {
				_, _ = a.patch.Discard(1) // it was just peeked
			}
		}
		piece, err := a.patch.ReadSlice('\n')
		a.midLine = errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !a.midLine {
			return 0, err
		}
		if a.wanted {
			a.pending = piece
		}
	}
	n := copy(p, a.pending)
	a.pending = a.pending[n:]
	return n, nil
}
