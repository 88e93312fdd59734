package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/sandbox"
)

// A use is the access that one kind of sandbox has to each part of a checkout.
type use struct {
	files, git, dependencies sandbox.Access
	checksRead               bool
}

var (
	implementing = use{files: sandbox.Writable, git: sandbox.Writable, dependencies: sandbox.Layered, checksRead: false}
	checking     = use{
		files:        sandbox.Throwaway,
		git:          sandbox.Throwaway,
		dependencies: sandbox.Throwaway,
		checksRead:   true,
	}
	reviewing = use{
		files:        sandbox.Throwaway,
		git:          sandbox.Throwaway,
		dependencies: sandbox.Throwaway,
		checksRead:   false,
	}
	reading = use{
		files:        sandbox.ReadOnly,
		git:          sandbox.ReadOnly,
		dependencies: sandbox.ReadOnly,
		checksRead:   false,
	}
)

// mounts shows c, which holds tree, at the user's own path. It also returns
// the mount points that it made in c for dependency folders.
func (s *Slot) mounts(
	ctx context.Context,
	c checkout,
	tree string,
	u use,
) (mounts []sandbox.Mount, made []string, err error) {
	if err := s.repo.CheckRoot(); err != nil {
		return nil, nil, err
	}
	root := s.repo.root
	if err := s.writeGitDir(ctx, c, tree); err != nil {
		return nil, nil, err
	}
	if point := filepath.Join(c.dir, ".git"); !isFolder(point) {
		if err := errors.Join(os.RemoveAll(point), os.Mkdir(point, 0o700)); err != nil {
			return nil, nil, err
		}
	}
	mounts = []sandbox.Mount{
		{Source: c.dir, Target: root, Access: u.files},
		{Source: c.gitDir(), Target: filepath.Join(root, ".git"), Access: u.git},
		{Source: s.baseObjects(), Target: filepath.Join(root, ".git", baseObjectsName), Access: sandbox.ReadOnly},
	}
	for _, dir := range s.provided() {
		folders, ok, err := makeFolderBelow(c.dir, dir)
		made = append(made, folders...)
		if err != nil {
			return nil, made, err
		} else if !ok || u == implementing && !vacant(c.dir, Output{Path: dir, Folder: true}) {
			continue // the implementer has put something of its own there
		}
		layered, err := s.dependency(dir, u)
		if err != nil {
			return nil, made, err
		}
		mounts = append(mounts, layered...)
	}
	return mounts, made, nil
}

// provided lists the dependency folders that the user's checkout has. A symlink
// does not count, since it could lead to any folder of theirs.
func (s *Slot) provided() []string {
	return slices.DeleteFunc(
		slices.Clone(s.survey.Dependencies),
		func(dir string) bool { return !realParents(s.repo.root, dir+"/") },
	)
}

// dependency returns the mounts for one folder of the user's checkout.
func (s *Slot) dependency(dir string, u use) ([]sandbox.Mount, error) {
	source := filepath.Join(s.repo.root, dir)
	mount := sandbox.Mount{Source: source, Target: source, Access: u.dependencies}
	if mount.Access == sandbox.Layered {
		mount.Upper = filepath.Join(s.dir, "layers", digest(source), "upper")
		if err := privatefs.Dir(mount.Upper); err != nil {
			return nil, err
		}
	}
	covers, err := s.covers(dir, u)
	return append([]sandbox.Mount{mount}, covers...), err
}

// covers returns the mounts that hide the excluded paths and the credentials in
// a dependency folder, which is the user's own and so cannot leave them out.
func (s *Slot) covers(dir string, u use) (covers []sandbox.Mount, err error) {
	suspects, err := s.suspects(dir)
	if err != nil {
		return nil, err
	}
	for _, name := range suspects {
		if u.checksRead && config.Match(s.view.ChecksRead, name) {
			continue
		}
		source, err := s.substitute(dir, name)
		if err != nil {
			return nil, err
		}
		if source == "" {
			continue
		}
		cover := sandbox.Mount{Source: source, Target: filepath.Join(s.repo.root, name), Access: sandbox.ReadOnly}
		if source == s.scrubbedCopy(name) && u.dependencies != sandbox.ReadOnly {
			cover.Access = sandbox.Writable // `python -m venv` writes its scripts again; the copy is new for each step
		}
		covers = append(covers, cover)
	}
	return covers, nil
}

// empty returns an empty folder or file to mount.
func (s *Slot) empty(folder bool) (string, error) {
	if folder {
		dir := filepath.Join(s.dir, "empty.d")
		return dir, privatefs.Dir(dir)
	}
	file := filepath.Join(s.dir, "empty")
	return file, os.WriteFile(file, nil, 0o600)
}
