package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
)

// A stage is a Spec's files, laid out for a back end that cannot mount. A mount
// is used at its source where that keeps its promise, and is otherwise a copy.
type stage struct {
	spec      Spec
	home, tmp string
	places    []place // shallower targets first
	workspace *place  // the one that holds the working folder, if it moved
	linked    []string
	undo      []func() error
}

// A place is a mount as the host has it, with the deeper mounts that lie in it.
type place struct {
	Mount
	at     string
	nested []Mount
}

func (m Mount) shownInPlace() bool {
	return m.Source == m.Target && (m.Access == ReadOnly || m.Access == Writable)
}

// arrange decides where each mount goes, and touches nothing. A place that is
// to be a copy gets the name of the first of its copies.
func arrange(spec Spec) (places []place) {
	mounts := slices.Clone(spec.Mounts)
	for i, m := range mounts {
		mounts[i].Source, mounts[i].Target = filepath.Clean(m.Source), filepath.Clean(cmp.Or(m.Target, m.Source))
		if n := len(m.Layers); n > 0 { // the last was copied from the ones before it
			mounts[i].Source = wholeCopy(m.Layers[n-1])
		}
		if m.Access == Layered {
			mounts[i].Upper = wholeCopy(m.Upper)
		}
	}
	slices.SortStableFunc(mounts, func(a, b Mount) int { return len(a.Target) - len(b.Target) })
	for i, m := range mounts {
		if slices.ContainsFunc(mounts[i+1:], func(later Mount) bool { return later.Target == m.Target }) {
			continue
		}
		outer := slices.IndexFunc(
			places,
			func(p place) bool { return p.at != p.Target && proc.Within(p.Target, m.Target) },
		)
		// A toolchain inside a cache is read where it is, though the cache is copied.
		inCache := outer >= 0 && !proc.Within(places[outer].Target, spec.Dir)
		if outer >= 0 && (!inCache || m.Access != ReadOnly || !m.shownInPlace()) {
			places[outer].nested = append(places[outer].nested, m)
			continue
		}
		p := place{Mount: m, at: m.Source}
		switch {
		case m.Access == Layered:
			p.at = m.Upper
		case m.Access == Throwaway, m.Access == ReadOnly && !m.shownInPlace() && proc.Within(m.Target, spec.Dir):
			p.at = copyPath(spec.Scratch, m, 0)
		}
		places = append(places, p)
	}
	return places
}

// wholeCopy is where an Upper holds a copy of its source, in place of the writes alone.
func wholeCopy(upper string) string { return filepath.Join(upper, ".landrail-copy-v1", "tree") }

// copyPath is the same from run to run, because build caches hold paths.
func copyPath(scratch string, m Mount, number int) string {
	digest := sha256.Sum256([]byte(m.Source + "\x00" + m.Target))
	return filepath.Join(scratch, "copies", fmt.Sprintf("%x-%d", digest[:8], number), filepath.Base(m.Target))
}

// newStage lays out spec. The caller clears the stage, also after an error.
func newStage(ctx context.Context, spec Spec) (*stage, error) {
	s := &stage{spec: spec, places: arrange(spec)}
	if !filepath.IsAbs(spec.Scratch) {
		return s, fmt.Errorf("the scratch folder %q is not an absolute path", spec.Scratch)
	}
	own, err := privatefs.NewScratch(spec.Scratch, "sandbox-")
	if err != nil {
		return s, err
	}
	s.home, s.undo = filepath.Join(own.Dir, "home"), append(s.undo, own.Remove)
	// The path of a socket has room for about 100 bytes, so this one is short.
	s.tmp, err = os.MkdirTemp("/tmp", "landrail-")
	if err != nil {
		return s, err
	}
	s.undo = append(s.undo, func() error { return privatefs.RemoveAll(s.tmp) })
	if err := os.Mkdir(s.home, 0o700); err != nil {
		return s, err
	}
	for i, p := range s.places {
		if p.at != p.Target && proc.Within(p.Target, spec.Dir) {
			s.workspace = &s.places[i]
		}
	}
	for i := range s.places {
		if err := s.fill(ctx, &s.places[i]); err != nil {
			return s, err
		}
	}
	// Deeper ones come first, so that no link is made through another.
	for _, p := range slices.Backward(s.places) {
		if home := spec.Env.Get("HOME"); proc.Within(home, p.Target) {
			if err := linkInto(p.at, rebase(p.Target, home, s.home)); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

func (s *stage) clear() (err error) {
	for _, undo := range slices.Backward(s.undo) {
		err = also(err, undo())
	}
	return err
}

func (s *stage) fill(ctx context.Context, p *place) error {
	if _, err := os.Stat(p.Source); err != nil {
		return err
	}
	if p.at != p.Source && p.Access != Layered {
		return s.refresh(ctx, p)
	}
	if p.Access == Layered {
		if !filepath.IsAbs(p.Upper) {
			return fmt.Errorf("the upper folder %q is not an absolute path", p.Upper)
		}
		if err := (copier{addOnly: true, only: s.selectionFor(p)}).copy(ctx, p.Source, p.at); err != nil {
			return err
		}
	}
	var lent []string
	for _, m := range p.nested {
		if slices.ContainsFunc(lent, func(outer string) bool { return proc.Within(outer, m.Target) }) {
			continue
		}
		if m.Access != Writable { // which brings no deeper mount with it
			lent = append(lent, m.Target)
		}
		if err := s.lend(ctx, p, m); err != nil {
			return err
		}
	}
	return nil
}

// refresh takes a kept copy, and rids it of whatever its last user did to it.
func (s *stage) refresh(ctx context.Context, p *place) error {
	var lock *flock.Flock
	for number, held := 0, false; !held; number++ {
		p.at = copyPath(s.spec.Scratch, p.Mount, number)
		err := privatefs.Dir(filepath.Dir(p.at))
		if err != nil {
			return err
		}
		lock = flock.New(p.at + ".lock")
		if p == s.workspace { // Locate has promised this path
			held, err = lock.TryLockContext(ctx, 20*time.Millisecond)
		} else {
			held, err = lock.TryLock()
		}
		if err != nil {
			return err
		}
	}
	s.undo = append(s.undo, lock.Close)
	c, stamp := s.copier(p), p.at+".copied"
	c.only = s.selectionFor(p)
	if info, err := os.Stat(stamp); err == nil {
		c.lastCopy = info.ModTime()
	}
	if err := c.copy(ctx, p.Source, p.at); err != nil {
		return err
	}
	return os.WriteFile(stamp, []byte("\n"), 0o600)
}

func (s *stage) copier(p *place) copier {
	c := copier{covers: map[string]cover{}}
	if p == s.workspace {
		c.original, c.moved = p.Target, p.at
	}
	for _, m := range p.nested {
		link := p.links(m)
		if link {
			s.linked = append(s.linked, m.Source)
		}
		c.cover(rebase(m.Target, p.Target, p.at), cover{source: m.Source, link: link})
	}
	return c
}

// links reports whether m is git's objects, which are large, never rewritten, and content with a link.
func (p *place) links(m Mount) bool {
	return m.Access == ReadOnly && proc.Within(filepath.Join(p.Target, ".git", "base-objects"), m.Target)
}

// lend fills a mount point in a folder that is written in place, and empties
// it afterwards. A link would not do, since packages find their neighbours by
// their real path. What a killed process left there is replaced.
func (s *stage) lend(ctx context.Context, p *place, m Mount) error {
	point := rebase(m.Target, p.Target, p.at)
	if m.Access == ReadOnly && !p.links(m) || !realFolder(p.at, point) {
		return fmt.Errorf("%s cannot be shown inside %s without a mount", m.Source, p.Target)
	}
	keptAt := m.Upper
	if m.Access == Writable {
		keptAt = m.Source
	}
	kept, _ := os.ReadDir(keptAt) // none, if there is no such folder
	var err error
	if m.Access == Writable || m.Access == Layered && len(kept) > 0 {
		err = replace(keptAt, point)
	} else {
		err = s.copier(p).copy(ctx, m.Source, point)
	}
	s.undo = append(s.undo, func() error {
		if p.links(m) && realFolder(p.at, filepath.Dir(point)) {
			return cmp.Or(privatefs.RemoveAll(point), os.Mkdir(point, 0o700))
		}
		if !realFolder(p.at, point) {
			return nil // the program removed it, or put a link on the way
		}
		if (m.Access == Layered || m.Access == Writable) && err == nil {
			return cmp.Or(replace(point, keptAt), os.Mkdir(point, 0o700))
		}
		return cmp.Or(privatefs.RemoveAll(point), os.Mkdir(point, 0o700))
	})
	return err
}

func replace(from, to string) error {
	if err := errors.Join(privatefs.RemoveAll(to), os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// realFolder reports whether path is a folder that no symlink below root leads to.
func realFolder(root, path string) bool {
	for ; path != root; path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}

// linkInto makes link lead to source. Where deeper links have made it a
// folder, the rest of source is linked beside them.
func linkInto(source, link string) error {
	info, err := os.Lstat(link)
	if errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(source, link))
	}
	if err != nil || !info.IsDir() {
		return err
	}
	entries, err := os.ReadDir(source)
	for _, entry := range entries {
		err = errors.Join(err, linkInto(filepath.Join(source, entry.Name()), filepath.Join(link, entry.Name())))
	}
	return err
}

func rebase(path, from, to string) string { return filepath.Join(to, strings.TrimPrefix(path, from)) }
