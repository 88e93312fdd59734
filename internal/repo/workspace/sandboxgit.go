package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
)

// baseObjectsName is where a sandbox's .git has the base's objects. They are a
// read-only mount of their own, since git renews the time of a pack that it
// reuses, and an overlay would copy the whole pack for that.
const baseObjectsName = "base-objects"

// sandboxSettings let git commit with no set-up, and trust our index although
// a sandbox shows files with another owner and inode.
const sandboxSettings = `[core]
	checkStat = minimal
	trustCtime = false
[user]
	name = landrail
	email = landrail@localhost
[gc]
	auto = 0
[maintenance]
	auto = false
`

func (s *Slot) baseObjects() string { return filepath.Join(s.dir, "objects") }

// packBase fills the object folder that sandboxes see, unless it is already
// right: one parentless commit of the visible tree, or all of history.
func (s *Slot) packBase(ctx context.Context) (packRecord, error) {
	objects := s.baseObjects()
	visible := s.survey.Base.Visible
	tag := s.survey.Tag
	parent := ""
	if s.view.History {
		parent = s.base.Commit
	}
	file, key := objects+".record", digest(visible, tag, parent)
	if last, err := load[packRecord](file); err == nil && last.Key == key && isFolder(objects) {
		return last, nil
	}
	if err := os.RemoveAll(file); err != nil {
		return packRecord{}, err
	}
	record := packRecord{Key: key}
	var err error
	if s.view.History {
		record.Tag, err = s.packHistory(ctx)
	} else {
		err = s.repo.packShards(ctx, objects, visible)
	}
	if err != nil {
		return packRecord{}, incomplete(s.base, err)
	}
	into, now := s.repo.store.Env("GIT_OBJECT_DIRECTORY="+objects), time.Now().Unix()
	if s.view.History && visible == s.base.Tree {
		record.Head = s.base.Commit
	} else if record.Head, err = writeCommit(ctx, into, visible, parent, now); err != nil {
		return packRecord{}, err
	}
	if tag != "" && !s.view.History {
		text := fmt.Sprintf(
			"object %s\ntype commit\ntag %s\ntagger %s %d +0000\n\n%[2]s\n",
			record.Head,
			tag,
			identity,
			now,
		)
		record.Tag, err = writeObject(ctx, into, "tag", text)
		if err != nil {
			return packRecord{}, err
		}
	}
	return record, save(file, record)
}

// packHistory packs every commit up to the base, and returns the id of its tag.
func (s *Slot) packHistory(ctx context.Context) (tag string, err error) {
	objects, wanted := s.baseObjects(), []string{s.survey.Base.Visible, s.base.Commit}
	if err := errors.Join(privatefs.RemoveAll(objects), privatefs.Dir(filepath.Join(objects, "pack"))); err != nil {
		return "", err
	}
	// The real tag stands where it does in history, unless it was deleted since.
	if tag, _ = s.repo.user.Line(ctx, "rev-parse", "--verify", "--quiet", "refs/tags/"+s.survey.Tag); tag != "" {
		wanted = append(wanted, tag)
	}
	return tag, pack(ctx, s.repo.borrowing(), objects, wanted, "--revs")
}

// writeGitDir makes the .git that a sandbox sees with c: HEAD is the base and
// the index is tree, so that git diff HEAD shows the work so far.
func (s *Slot) writeGitDir(ctx context.Context, c checkout, tree string) error {
	dir := c.gitDir()
	if s.packed[dir] != tree {
		delete(s.packed, dir)
		if err := s.fillGitDir(ctx, dir, tree); err != nil {
			return err
		}
		s.packed[dir] = tree
	}
	index := filepath.Join(dir, "index")
	if err := os.RemoveAll(index); err != nil {
		return err
	}
	if c.dir == s.work.dir { // the implementer's writes reach this folder
		return copyFile(c.index(), index)
	}
	return os.Link(c.index(), index)
}

// copyFile keeps the file's time, by which git knows which entries of an index to distrust.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if err := createFile(to, 0o600, source); err != nil {
		return err
	}
	return os.Chtimes(to, time.Time{}, info.ModTime())
}

// createFile fails with fs.ErrExist if there is anything at that path.
func createFile(file string, mode os.FileMode, content io.Reader) error {
	created, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(created, content)
	return errors.Join(err, created.Close())
}

// writeFiles writes the files of a git folder of ours.
func writeFiles(dir string, files map[string]string) (err error) {
	for name, text := range files {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("%q is not the name of a ref", name)
		}
		file := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600))
	}
	return err
}

// branch is the ref that a new sandbox git folder has checked out.
func (s *Slot) branch() string { return branchPrefix + cmp.Or(s.base.Branch, "landrail") }

func (s *Slot) fillGitDir(ctx context.Context, dir, tree string) error {
	base, err := s.packBase(ctx)
	if err != nil {
		return err
	}
	branch := s.branch()
	files := map[string]string{
		"HEAD":                    "ref: " + branch + "\n",
		branch:                    base.Head + "\n",
		"config":                  s.repo.gitConfig(sandboxSettings),
		"info/attributes":         rawAttributes,
		"info/exclude":            s.ignores + ignoreLines(s.survey.Dependencies),
		"objects/info/alternates": "../" + baseObjectsName + "\n",
	}
	if base.Tag != "" {
		files["refs/tags/"+s.survey.Tag] = base.Tag + "\n"
	}
	err = errors.Join(
		privatefs.RemoveAll(dir),
		privatefs.Dir(filepath.Join(dir, baseObjectsName)),
		privatefs.Dir(filepath.Join(dir, "objects", "pack")),
	)
	if err = errors.Join(err, writeFiles(dir, files)); err != nil || tree == s.survey.Base.Visible {
		return err
	}
	wanted := []string{tree}
	err = eachDifference(ctx, s.repo.store, func(d difference) {
		if d.Mode != modeAbsent && d.Mode != modeGitlink {
			wanted = append(wanted, d.ID)
		}
	}, "diff-tree", "-r", "-t", "-z", s.survey.Base.Visible, tree)
	if err != nil {
		return err
	}
	return pack(ctx, s.repo.store.Config("core.fsync=none"), filepath.Join(dir, "objects"), wanted)
}

var wildcardEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "\n", "?")

// ignoreLines returns gitignore lines for exactly these folders.
func ignoreLines(folders []string) string {
	var lines strings.Builder
	for _, dir := range folders {
		lines.WriteString("/" + wildcardEscaper.Replace(dir) + "/\n")
	}
	return lines.String()
}
