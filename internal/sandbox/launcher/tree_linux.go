package launcher

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Mount attributes.
const (
	inert    = unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV
	readOnly = unix.MOUNT_ATTR_RDONLY
)

// noTree stands for the mount of a step that brings none.
const noTree = -1

// openTree returns the mount that step calls for, not yet attached anywhere.
func openTree(step Step, hostRoot bool) (int, error) {
	switch step.Kind {
	case ReadOnly:
		return bind(step.Source, inert|readOnly)
	case Writable, Temporary:
		if step.Target == "/" { // the host's own, with its devices
			return bind(step.Source, unix.MOUNT_ATTR_NOSUID)
		}
		return bind(step.Source, inert)
	case Device:
		// Read-only still lets data through, but stops root changing the host's node.
		return bind(step.Source, unix.MOUNT_ATTR_NOSUID|readOnly)
	case Overlay:
		return overlay(step)
	case Memory:
		return newFilesystem("tmpfs", inert)
	case Terminals:
		return newFilesystem("devpts", unix.MOUNT_ATTR_NOSUID, "ptmxmode=0666", "mode=0620")
	case Proc:
		return newProc(hostRoot)
	default:
		return noTree, nil
	}
}

// bind copies the mounts at and below source, and restricts them all.
func bind(source string, attributes uint64) (int, error) {
	tree, err := unix.OpenTree(unix.AT_FDCWD, source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err != nil {
		return 0, fmt.Errorf("open %s: %w", source, err)
	}
	return tree, restrict(tree, unix.AT_RECURSIVE, attributes)
}

func restrict(tree int, flags uint, attributes uint64) error {
	return unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|flags, &unix.MountAttr{Attr_set: attributes})
}

func newFilesystem(name string, attributes int, options ...string) (int, error) {
	context, err := unix.Fsopen(name, unix.FSOPEN_CLOEXEC)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	defer unix.Close(context)
	for _, option := range options {
		if key, value, ok := strings.Cut(option, "="); ok {
			err = unix.FsconfigSetString(context, key, value)
		} else {
			err = unix.FsconfigSetFlag(context, key)
		}
		if err != nil {
			return 0, fmt.Errorf("%s option %s: %w", name, option, err)
		}
	}
	if err := unix.FsconfigCreate(context); err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	return unix.Fsmount(context, unix.FSMOUNT_CLOEXEC, attributes)
}

// overlay names its layers by descriptor, because commas and colons in a path
// would be read as syntax. Without volatile, each unmount would wait for the
// whole host file system to sync.
func overlay(step Step) (int, error) {
	var names []string
	for _, layer := range slices.Concat([]string{step.Work, step.Upper, step.Source}, step.Layers) {
		fd, err := unix.Open(layer, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			return 0, fmt.Errorf("open %s: %w", layer, err)
		}
		defer unix.Close(fd)
		names = append(names, fmt.Sprintf("/proc/self/fd/%d", fd))
	}
	lower := names[2:]
	slices.Reverse(lower) // the kernel takes the topmost first
	options := []string{
		"userxattr",
		"volatile",
		"lowerdir=" + strings.Join(lower, ":"),
		"upperdir=" + names[1],
		"workdir=" + names[0],
	}
	tree, err := newFilesystem("overlay", inert, options...)
	if err != nil {
		return 0, fmt.Errorf(
			"%w (%s must have no mount below it, and %s must be on a local file system that is not an overlay)",
			err,
			step.Source,
			step.Upper,
		)
	}
	return tree, nil
}

// newProc mounts the sandbox's own /proc. The host's root owns the kernel's
// settings in it, so for root it is read-only. Root also gets no nested user
// namespace, in which it could mount the host's control groups.
func newProc(hostRoot bool) (int, error) {
	tree, err := newFilesystem("proc", inert|unix.MOUNT_ATTR_NOEXEC)
	if errors.Is(err, unix.EPERM) { // a container that masks parts of its own /proc
		return 0, fmt.Errorf("%w: %w", errDenied, err)
	}
	if err != nil || !hostRoot {
		return tree, err
	}
	if err := writeAt(tree, "sys/user/max_user_namespaces", 0, "0"); err != nil {
		return 0, fmt.Errorf("forbid nested user namespaces: %w", err)
	}
	return tree, restrict(tree, 0, readOnly)
}

func writeAt(dir int, name string, flags int, content string) error {
	fd, err := unix.Openat(dir, name, flags|unix.O_WRONLY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0o644)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	_, err = unix.Write(fd, []byte(content))
	return err
}
