package workspace

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo/git"
)

// This file handles the changes that git calls binary: those with a NUL byte
// near the start, or with more than maxShown bytes. Git never gets to diff
// them, since it would load them whole and then show nothing.

// A filePair is one section of a patch. A side that does not exist has modeAbsent.
type filePair struct{ before, after entry }

func (p filePair) sameContent() bool { return p.before.ID == p.after.ID }

// binaryPairs returns the sections for the binary changes. A file that only
// moved is one section, and a change of type keeps only its regular side.
func binaryPairs(all []counted) (pairs []filePair) {
	deleted := map[string][]int{} // by blob
	for _, c := range all {
		if !c.binary {
			continue
		}
		pair := filePair{before: c.before, after: c.entry}
		for _, side := range []*entry{&pair.before, &pair.after} {
			if !side.regular() {
				side.Mode, side.ID = modeAbsent, strings.Repeat("0", len(side.ID))
			}
		}
		if c.status == "D" {
			deleted[pair.before.ID] = append(deleted[pair.before.ID], len(pairs))
		}
		pairs = append(pairs, pair)
	}
	for i, pair := range pairs {
		if sources := deleted[pair.after.ID]; pair.before.Mode == modeAbsent && len(sources) > 0 {
			pairs[i].before, pairs[sources[0]].before.Mode = pairs[sources[0]].before, modeAbsent
			deleted[pair.after.ID] = sources[1:]
		}
	}
	return slices.DeleteFunc(
		pairs,
		func(p filePair) bool { return p.before.Mode == modeAbsent && p.after.Mode == modeAbsent },
	)
}

// sides lists the versions that exist of the files whose content changes.
func sides(pairs []filePair) (entries []entry) {
	for _, pair := range pairs {
		for _, side := range []entry{pair.before, pair.after} {
			if side.Mode != modeAbsent && !pair.sameContent() {
				entries = append(entries, side)
			}
		}
	}
	return entries
}

// textPatch has git write the patch for all but the pairs.
func (r *Repo) textPatch(ctx context.Context, w io.Writer, from, to string, pairs []filePair) (err error) {
	var old, current []entry
	for _, pair := range pairs {
		if pair.before.Mode != modeAbsent {
			old = append(old, pair.before)
		}
		if pair.after.Mode != modeAbsent {
			current = append(current, pair.after)
		}
	}
	if from, err = r.without(ctx, from, old); err != nil {
		return err
	}
	if to, err = r.without(ctx, to, current); err != nil {
		return err
	}
	return r.store.Stream(ctx, w, "diff-tree", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", from, to)
}

// header is the start of a section, as git would write it.
func (p filePair) header() string {
	before, after := p.before, p.after
	text := fmt.Sprintf("diff --git %s %s\n", quoted("a/"+before.Path), quoted("b/"+after.Path))
	switch {
	case before.Mode == modeAbsent:
		text += "new file mode " + after.Mode + "\n"
	case after.Mode == modeAbsent:
		text += "deleted file mode " + before.Mode + "\n"
	case before.Mode != after.Mode:
		text += "old mode " + before.Mode + "\nnew mode " + after.Mode + "\n"
	}
	if before.Path != after.Path {
		text += fmt.Sprintf(
			"similarity index 100%%\nrename from %s\nrename to %s\n",
			quoted(before.Path),
			quoted(after.Path),
		)
	}
	switch {
	case p.sameContent():
		return text
	case before.Mode == after.Mode:
		return text + "index " + before.ID + ".." + after.ID + " " + after.Mode + "\n"
	}
	return text + "index " + before.ID + ".." + after.ID + "\n"
}

func quoted(name string) string {
	if text := git.Quote(name); len(text) != len(name)+len(`""`) {
		return text
	}
	return name
}

func label(prefix string, side entry) string {
	if side.Mode == modeAbsent {
		return "/dev/null"
	}
	return quoted(prefix + side.Path)
}

// A rendering is what can be shown of one version of a file.
type rendering struct {
	file     string // holds it as text; "" if it is binary or too large
	encoding string
	size     int64
	head     []byte
}

// renderings maps the id of a blob to its rendering.
type renderings map[string]rendering

// render calls use with the renderings of the pairs, which last until it returns.
func (r *Repo) render(ctx context.Context, pairs []filePair, use func(renderings) error) error {
	if len(pairs) == 0 {
		return nil
	}
	return r.inScratch(func(dir string) error {
		all := renderings{}
		err := eachBlob(ctx, r.store, sides(pairs), func(e entry, size int64, content io.Reader) error {
			data := make([]byte, assetHead)
			if size <= maxShown {
				data = make([]byte, size)
			}
			if _, err := io.ReadFull(content, data); err != nil {
				return err
			}
			one := rendering{size: size, head: bytes.Clone(data[:min(len(data), assetHead)])}
			var err error
			if text, encoding, ok := asText(data); ok && size <= maxShown {
				one.file, one.encoding = filepath.Join(dir, e.ID), encoding
				err = os.WriteFile(one.file, text, 0o600)
			}
			all[e.ID] = one
			return err
		})
		if err != nil {
			return err
		}
		return use(all)
	})
}

// shows reports whether the pair's outcome can be read: its new content, or what it deletes.
func (all renderings) shows(pair filePair) bool {
	if pair.after.Mode == modeAbsent {
		return all[pair.before.ID].file != ""
	}
	return all[pair.after.ID].file != ""
}

// hunks writes the hunks of a pair that can be shown. An old version that cannot counts as empty.
func (r *Repo) hunks(ctx context.Context, w io.Writer, pair filePair, all renderings) error {
	before, after := cmp.Or(all[pair.before.ID].file, os.DevNull), cmp.Or(all[pair.after.ID].file, os.DevNull)
	err := r.store.Read(ctx, func(out *bufio.Reader) error {
		for {
			line, err := out.ReadString('\n')
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if strings.HasPrefix(line, "+++ ") {
				_, err := io.Copy(w, out)
				return err
			}
		}
	}, "diff", "--no-index", "--text", "--no-ext-diff", "--no-textconv", "--no-color", "--", before, after)
	if exit, ok := errors.AsType[*proc.ExitError](err); ok && proc.ExitCode(err) == 1 && exit.Stderr == "" {
		return nil // the files differ
	}
	return err
}

// show writes a pair's section for reading.
func (r *Repo) show(ctx context.Context, w io.Writer, pair filePair, all renderings) error {
	text := pair.header()
	before, after := all[pair.before.ID], all[pair.after.ID]
	oldName, newName := label("a/", pair.before), label("b/", pair.after)
	shown := !pair.sameContent() && all.shows(pair)
	switch {
	case pair.sameContent():
	case !shown:
		if size := max(before.size, after.size); size > maxShown {
			text += fmt.Sprintf("too large to show: %d bytes\n", size)
		}
		text += fmt.Sprintf("Binary files %s and %s differ\n", oldName, newName)
	default:
		if pair.before.Mode != modeAbsent && before.file == "" {
			text += "the old content is binary or too large, and is not shown\n"
		}
		if before.encoding != "" {
			text += "old text decoded from " + before.encoding + "\n"
		}
		if after.encoding != "" {
			text += "new text decoded from " + after.encoding + "\n"
		}
		text += "--- " + oldName + "\n+++ " + newName + "\n"
	}
	if _, err := io.WriteString(w, text); err != nil || !shown {
		return err
	}
	return r.hunks(ctx, w, pair, all)
}

// A lineCounter counts the added and removed lines of the hunks that are written to it.
type lineCounter struct {
	added, removed int
	midLine        bool
}

func (c *lineCounter) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		if !c.midLine && line[0] == '+' {
			c.added++
		} else if !c.midLine && line[0] == '-' {
			c.removed++
		}
		c.midLine = line[len(line)-1] != '\n'
	}
	return len(p), nil
}

// searchable returns a blob as a stream in which its text can be found, whatever its encoding.
func searchable(size int64, content io.Reader) (io.Reader, error) {
	if size > maxShown {
		return withoutNULs{in: content}, nil
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(content, data); err != nil {
		return nil, err
	}
	plain := withoutNULs{in: bytes.NewReader(data)}
	if bytes.IndexByte(data, 0) < 0 {
		return plain, nil
	}
	if text, encoding, _ := asText(data); encoding != "" {
		return io.MultiReader(plain, bytes.NewReader(text)), nil
	}
	return plain, nil
}
