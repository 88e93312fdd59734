package workspace

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
)

// ErrChanged means that the user's checkout no longer has that version of a file or folder.
var ErrChanged = errors.New("it has changed")

// CopyGenerated returns the slot's own copy of one version of what Generated found. Sandboxes get the copy, which has
// none of the files that Generated passed over, and does not change while the user works.
func (s *Slot) CopyGenerated(v Version) (string, error) {
	versions := filepath.Join(s.dir, "generated", digest(v.Path))
	copied, partial := filepath.Join(versions, digest(v.Digest)), filepath.Join(versions, "partial")
	if _, err := os.Lstat(copied); err == nil {
		return copied, nil
	}
	if err := privatefs.RemoveAll(versions); err != nil {
		return "", err
	}
	sum, err := s.readGenerated(v.Path, func(file string, info fs.FileInfo, content []byte) error {
		target := partial + file[len(v.Path):]
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		return writeLike(target, content, info)
	})
	if errors.Is(err, errUnfit) || err == nil && sum != v.Digest {
		return "", ErrChanged
	} else if err != nil {
		return "", err
	}
	return copied, os.Rename(partial, copied)
}

// writeLike writes a new file with the time of another, and executable if that is.
func writeLike(file string, content []byte, like fs.FileInfo) error {
	if err := os.WriteFile(file, content, 0o644|like.Mode()&0o111); err != nil {
		return err
	}
	return os.Chtimes(file, time.Time{}, like.ModTime())
}

// ForgetGenerated removes the copies that CopyGenerated made.
func (s *Slot) ForgetGenerated() error { return privatefs.RemoveAll(filepath.Join(s.dir, "generated")) }

// lentFile lists the files that Lend put in the work checkout, each as its digest, a space and its path.
func (s *Slot) lentFile() string { return filepath.Join(s.dir, "lent") }

// Lend puts generated files in the work checkout, where it has nothing in their place. Call it after Work.
// Snapshot takes back those that the implementer left as they were, so they never count as its work.
func (s *Slot) Lend(versions []Version) error {
	var lent []string
	sources := map[string]string{}
	for _, v := range versions {
		copied, err := s.CopyGenerated(v)
		if err != nil {
			return err
		}
		err = filepath.WalkDir(copied, func(file string, e fs.DirEntry, err error) error {
			name := v.Path + file[len(copied):]
			if err != nil || e.IsDir() || !vacant(s.work.dir, Output{Path: name}) {
				return err
			}
			content, err := os.ReadFile(file)
			lent, sources[name] = append(lent, lentLine(name, content)), file
			return err
		})
		if err != nil {
			return err
		}
	}
	if len(lent) == 0 {
		return nil
	}
	if err := save(s.lentFile(), lent); err != nil { // first, so that a crash leaves no file unlisted
		return err
	}
	for name, source := range sources {
		target := filepath.Join(s.work.dir, name)
		info, statErr := os.Stat(source)
		content, readErr := os.ReadFile(source)
		if err := errors.Join(statErr, readErr, os.MkdirAll(filepath.Dir(target), 0o700)); err != nil {
			return err
		}
		if err := writeLike(target, content, info); err != nil {
			return err
		}
	}
	return nil
}

func lentLine(name string, content []byte) string {
	return fmt.Sprintf("%x %s", sha256.Sum256(content), name)
}

// takeBack removes the lent files that are unchanged, and the folders that this leaves empty. It returns the
// edited ones. The list of lent files stays until those are saved.
func (s *Slot) takeBack() (edited []entry, err error) {
	lent, err := load[[]string](s.lentFile())
	if err != nil || len(lent) == 0 {
		return nil, err
	}
	for _, line := range lent {
		_, name, _ := strings.Cut(line, " ")
		file := filepath.Join(s.work.dir, name)
		info, err := os.Lstat(file)
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxGeneratedBytes || !realParents(s.work.dir, name) {
			continue
		}
		if content, err := os.ReadFile(file); err != nil || lentLine(name, content) != line {
			edited = append(edited, entry{Path: name})
			continue
		}
		for name != "." && os.Remove(filepath.Join(s.work.dir, name)) == nil {
			name = path.Dir(name)
		}
	}
	return edited, nil
}
