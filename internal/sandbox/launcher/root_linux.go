package launcher

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// stage is where the root is built: a folder that every host has, and that
// nothing needs once the sources are open.
const stage = "/proc"

// A root is the sandbox's file tree while it is being built.
type root struct {
	fd     int
	placed []Step // the mounts so far
	seal   []int  // mounts that turn read-only once all mount points are made
}

// buildRoot makes the plan's tree this namespace's root, and lets go of the host's.
func buildRoot(plan Plan) error {
	// All sources are opened first, so that none can contain the new root.
	trees := make([]int, len(plan.Steps))
	for i, step := range plan.Steps {
		var err error
		trees[i], err = openTree(step, plan.HostRoot)
		if err != nil {
			return fmt.Errorf("mount %s: %w", step.Target, err)
		}
	}
	r := &root{}
	var err error
	if plan.HostFiles {
		r.fd, r.placed = trees[0], []Step{plan.Steps[0]}
		trees, plan.Steps = trees[1:], plan.Steps[1:]
	} else {
		r.fd, err = newFilesystem("tmpfs", inert, "mode=0755")
		r.seal = []int{r.fd}
	}
	if err == nil {
		err = unix.MoveMount(r.fd, "", unix.AT_FDCWD, stage, unix.MOVE_MOUNT_F_EMPTY_PATH)
	}
	if err != nil {
		return fmt.Errorf("mount the root: %w", err)
	}
	for i, step := range plan.Steps {
		if err := r.place(step, trees[i]); err != nil {
			return fmt.Errorf("mount %s: %w", step.Target, err)
		}
	}
	if err := r.enter(); err != nil {
		return fmt.Errorf("enter the root: %w", err)
	}
	return nil
}

func (r *root) place(step Step, tree int) error {
	switch step.Kind {
	case Cover:
		return r.cover(step)
	case Link, File:
		return r.write(step)
	}
	defer unix.Close(tree)
	folder, err := isFolder(tree)
	if err != nil {
		return err
	}
	point, err := r.mountPoint(step.Target, folder)
	if err != nil {
		return err
	}
	defer unix.Close(point)
	return r.attach(step, tree, point)
}

func (r *root) attach(step Step, tree, point int) error {
	r.placed = append(r.placed, step)
	return unix.MoveMount(tree, "", point, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

// hostSource returns the host folder that a write at target would change, if any.
func (r *root) hostSource(target string) (string, bool) {
	for _, step := range slices.Backward(r.placed) {
		if step.Target == "/" || strings.HasPrefix(target, step.Target+"/") {
			return step.Source, step.Kind == ReadOnly || step.Kind == Writable
		}
	}
	return "", false
}

// mountPoint opens target without following any symlink, since a mounted tree
// may have been written by an agent. It creates what is missing, but never in
// a folder of the host's.
func (r *root) mountPoint(target string, folder bool) (int, error) {
	fd, err := r.open(target, 0, unix.RESOLVE_NO_SYMLINKS)
	if errors.Is(err, unix.ENOENT) {
		if source, ok := r.hostSource(target); ok {
			return 0, fmt.Errorf("%s is missing from %s, and the sandbox creates nothing there", target, source)
		}
		if err := r.create(target, folder); err != nil {
			return 0, err
		}
		fd, err = r.open(target, 0, unix.RESOLVE_NO_SYMLINKS)
	}
	if errors.Is(err, unix.ELOOP) {
		return 0, errors.New("the path leads through a symlink")
	}
	if err != nil {
		return 0, err
	}
	found, err := isFolder(fd)
	if err == nil && found != folder {
		err = errors.New("a file and a folder cannot take each other's place")
	}
	return fd, err
}

func (r *root) create(target string, folder bool) error {
	parent, err := r.mountPoint(path.Dir(target), true)
	if err != nil {
		return err
	}
	defer unix.Close(parent)
	if folder {
		return unix.Mkdirat(parent, path.Base(target), 0o755)
	}
	return writeAt(parent, path.Base(target), unix.O_CREAT|unix.O_EXCL, "")
}

// write makes a link or a file, unless a mount brings its own.
func (r *root) write(step Step) error {
	if _, ok := r.hostSource(step.Target); ok {
		return nil
	}
	parent, err := r.mountPoint(path.Dir(step.Target), true)
	if err != nil {
		return err
	}
	defer unix.Close(parent)
	if step.Kind == Link {
		err = unix.Symlinkat(step.Source, parent, path.Base(step.Target))
	} else {
		err = writeAt(parent, path.Base(step.Target), unix.O_CREAT|unix.O_EXCL, step.Source)
	}
	if errors.Is(err, unix.EEXIST) {
		return nil
	}
	return err
}

// cover follows symlinks on the way as the program would, which is safe because
// it creates nothing. A symlink at the end is itself covered.
func (r *root) cover(step Step) error {
	point, err := r.open(step.Target, unix.O_NOFOLLOW, unix.RESOLVE_NO_MAGICLINKS)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.EACCES) {
		return nil // the program has fewer rights than we have now
	}
	if err != nil {
		return err
	}
	defer unix.Close(point)
	folder, err := isFolder(point)
	if err != nil {
		return err
	}
	var tree int
	if folder {
		tree, err = newFilesystem("tmpfs", inert, "mode=0755")
	} else {
		tree, err = bind(step.Source, inert)
	}
	if err != nil {
		return err
	}
	r.seal = append(r.seal, tree)
	return r.attach(step, tree, point)
}

func (r *root) open(target string, flags, resolve uint64) (int, error) {
	how := unix.OpenHow{Flags: flags | unix.O_PATH | unix.O_CLOEXEC, Resolve: resolve | unix.RESOLVE_IN_ROOT}
	for {
		// EAGAIN: a rename somewhere on the machine raced with a ".." in a symlink.
		if fd, err := unix.Openat2(r.fd, target, &how); !errors.Is(err, unix.EAGAIN) {
			return fd, err
		}
	}
}

func (r *root) enter() error {
	for _, tree := range r.seal {
		if err := restrict(tree, 0, readOnly); err != nil {
			return err
		}
	}
	if err := unix.Fchdir(r.fd); err != nil {
		return err
	}
	// This stacks the old root on the new one, from where it can be detached.
	if err := unix.PivotRoot(".", "."); err != nil {
		return err
	}
	if err := unix.Unmount(".", unix.MNT_DETACH); err != nil {
		return err
	}
	return unix.Chdir("/")
}

func isFolder(fd int) (bool, error) {
	var stat unix.Stat_t
	err := unix.Fstat(fd, &stat)
	return stat.Mode&unix.S_IFMT == unix.S_IFDIR, err
}
