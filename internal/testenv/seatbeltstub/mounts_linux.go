package seatbeltstub

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/proc"
)

// takeBack mounts over each path that has fewer rights than a folder above it, which Landlock cannot
// express, and shows again what is allowed below such a path.
func takeBack(grants []grant) error {
	type change struct {
		grant
		tree int // the path as it was before any mount
	}
	var changes []change
	for i, g := range grants {
		above := func(other grant) bool { return proc.Within(other.path, g.path) }
		if !slices.ContainsFunc(grants[:i], func(o grant) bool { return above(o) && o.rights&^g.rights != 0 }) &&
			!slices.ContainsFunc(changes, func(c change) bool { return above(c.grant) }) {
			continue
		}
		tree, err := unix.OpenTree(unix.AT_FDCWD, g.path, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
		if err != nil {
			return &os.PathError{Op: "clone", Path: g.path, Err: err}
		}
		changes = append(changes, change{grant: g, tree: tree})
	}
	for _, c := range changes {
		if err := cmp.Or(makePoint(c.grant), mount(c.grant, c.tree)); err != nil {
			return &os.PathError{Op: "mount", Path: c.path, Err: err}
		}
	}
	for _, c := range changes {
		if c.rights&writeData != 0 {
			continue
		}
		if err := unix.MountSetattr(
			unix.AT_FDCWD,
			c.path,
			0,
			&unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY},
		); err != nil {
			return &os.PathError{Op: "make read-only", Path: c.path, Err: err}
		}
	}
	return nil
}

// makePoint creates a path that an empty folder has covered.
func makePoint(g grant) error {
	if _, err := os.Stat(g.path); err == nil {
		return nil
	}
	if g.folder {
		return os.MkdirAll(g.path, 0o100)
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(g.path), 0o100), os.WriteFile(g.path, nil, 0))
}

func mount(g grant, tree int) error {
	switch {
	case g.rights&readData != 0:
		return unix.MoveMount(tree, "", unix.AT_FDCWD, g.path, unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_SYMLINKS)
	case g.folder:
		return unix.Mount("tmpfs", g.path, "tmpfs", 0, "mode=100")
	}
	// A device cannot be opened on a mount that allows none.
	return cmp.Or(
		unix.Mount(os.DevNull, g.path, "", unix.MS_BIND, ""),
		unix.MountSetattr(unix.AT_FDCWD, g.path, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_NODEV}),
	)
}
