package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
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
func (s *Slot) branch() string {
	if s.base.Branch == "" || s.base.Branch == "HEAD" { // landing gives that name to a detached HEAD
		return branchPrefix + "landrail"
	}
	return branchPrefix + s.base.Branch
}

// packedRefs returns the text of a packed-refs file.
func packedRefs(refs map[string]string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		text.WriteString(refs[name] + " " + name + "\n")
	}
	return text.String()
}

func (s *Slot) fillGitDir(ctx context.Context, dir, tree string) error {
	base, err := s.packBase(ctx)
	if err != nil {
		return err
	}
	branch := s.branch()
	files := map[string]string{
		"HEAD":                    "ref: " + branch + "\n",
		branch:                    base.Head + "\n",
		"config":                  s.repo.gitConfig(sandboxSettings + base.Config),
		"info/attributes":         rawAttributes,
		"info/exclude":            s.ignores + ignoreLines(s.survey.Dependencies),
		"objects/info/alternates": "../" + baseObjectsName + "\n",
	}
	if len(base.Refs) > 0 {
		files["packed-refs"] = packedRefs(base.Refs)
	}
	if len(base.Shallow) > 0 {
		files["shallow"] = strings.Join(base.Shallow, "\n") + "\n"
	}
	for name, target := range base.Symbolic {
		if base.Refs[target] != "" {
			files[name] = "ref: " + target + "\n"
		}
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
