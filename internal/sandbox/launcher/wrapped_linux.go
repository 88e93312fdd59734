package launcher

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

// finishWrapped completes a sandbox that bwrap built, and returns its listeners.
func finishWrapped(plan Plan) ([]int, error) {
	if plan.HostRoot {
		if err := disown(plan); err != nil {
			return nil, fmt.Errorf("protect what root owns: %w", err)
		}
	}
	if plan.HostNetwork {
		return nil, nil
	}
	sockets, err := newSockets(len(plan.Ports))
	if err != nil {
		return nil, err
	}
	if err := unix.Sendmsg(controlFD, []byte{0}, unix.UnixRights(sockets...), nil, unix.MSG_NOSIGNAL); err != nil {
		return nil, fmt.Errorf("hand over the sockets: %w", err)
	}
	answer := make([]byte, 1)
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		_, err = unix.Read(controlFD, answer)
	}
	if answer[0] != Wired {
		return nil, errors.New("stopped before the start")
	}
	return sockets[1:], unix.Close(sockets[0])
}

// disown does for the host's root what newProc and a Device step do, and
// bwrap cannot. It acts on this thread, which starts the program.
func disown(plan Plan) error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return err
	}
	const limit = "/proc/sys/user/max_user_namespaces"
	if err := writeAt(unix.AT_FDCWD, limit, 0, "0"); err != nil {
		return fmt.Errorf("forbid nested user namespaces: %w", err)
	}
	paths := []string{"/proc"}
	if !plan.HostFiles {
		paths = append(paths, "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty")
	}
	for _, path := range paths {
		err := unix.MountSetattr(unix.AT_FDCWD, path, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: readOnly})
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}
