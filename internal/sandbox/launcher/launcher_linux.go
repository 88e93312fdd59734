package launcher

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// errDenied marks a failure that no Plan could have avoided.
var errDenied = errors.New("denied")

// init runs locked to the main thread, which is what lets that one thread give
// up its privileges and then start the program.
func init() {
	if len(os.Args) != 2 || os.Args[1] != Argument || os.Getpid() != 1 {
		return
	}
	status, err := launch()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = ExitFailed
		if errors.Is(err, errDenied) {
			status = ExitDenied
		}
	}
	syscall.Exit(status) // os.Exit would sleep for a second under the race detector
}

func launch() (int, error) {
	var plan Plan
	if err := gob.NewDecoder(os.Stdin).Decode(&plan); err != nil {
		return 0, fmt.Errorf("read the plan: %w", err)
	}
	// Also whatever our parent inherited from a careless shell.
	if err := unix.CloseRange(controlFD, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return 0, fmt.Errorf("close descriptors: %w", err)
	}
	finish := build
	if plan.Wrapped {
		finish = finishWrapped
	}
	handed, err := finish(plan)
	if err != nil {
		return 0, err
	}
	if err := writeSecrets(plan.Secrets); err != nil {
		return 0, fmt.Errorf("write the secrets: %w", err)
	}
	streams := []uintptr{stdinFD, stdoutFD, stderrFD}
	if plan.Terminal != nil {
		outer, inner, err := openTerminal(*plan.Terminal)
		if err != nil {
			return 0, fmt.Errorf("open a pseudo-terminal: %w", err)
		}
		handed, streams = append(handed, outer), []uintptr{inner, inner, inner}
	}
	if err := confine(plan); err != nil {
		return 0, err
	}
	if plan.ReportRemovals {
		handed = append(handed, reportRemovals()...)
	}
	if err := unix.Chdir(plan.Dir); err != nil {
		return 0, fmt.Errorf("enter the working folder %s: %w", plan.Dir, err)
	}
	if err := unix.Sendmsg(controlFD, []byte{0}, unix.UnixRights(handed...), nil, unix.MSG_NOSIGNAL); err != nil {
		return 0, fmt.Errorf("hand over the ports: %w", err)
	}
	for _, fd := range handed {
		unix.Close(fd)
	}
	return supervise(plan, streams), nil
}

// build makes the root and the network, and returns the listeners.
func build(plan Plan) ([]int, error) {
	// Ubuntu's AppArmor lets the namespaces be made, and denies these first uses of them.
	if err := mapIDs(plan.IDs); err != nil {
		return nil, fmt.Errorf("mapping ids is %w: %w", errDenied, err)
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return nil, fmt.Errorf("mounting is %w: %w", errDenied, err)
	}
	if err := buildRoot(plan); err != nil {
		return nil, err
	}
	if !plan.HostFiles {
		if err := unix.Sethostname([]byte(Hostname)); err != nil {
			return nil, fmt.Errorf("set the host name: %w", err)
		}
	}
	if plan.HostNetwork {
		return nil, nil
	}
	return buildNetwork(plan.Ports)
}

func mapIDs(ids *IDs) error {
	if ids == nil {
		return nil
	}
	return cmp.Or(
		writeAt(unix.AT_FDCWD, "/proc/self/uid_map", 0, fmt.Sprintln(ids.User, ids.HostUser, 1)),
		writeAt(unix.AT_FDCWD, "/proc/self/setgroups", 0, "deny"), // or else no group may be mapped
		writeAt(unix.AT_FDCWD, "/proc/self/gid_map", 0, fmt.Sprintln(ids.Group, ids.HostGroup, 1)),
	)
}

// openTerminal makes the pseudo-terminal in the sandbox's own /dev/pts, so that
// the program can find it by name.
func openTerminal(size Size) (outer int, inner uintptr, err error) {
	const flags = unix.O_RDWR | unix.O_NOCTTY | unix.O_CLOEXEC
	outer, err = unix.Open("/dev/ptmx", flags|unix.O_NONBLOCK, 0)
	if err != nil {
		return 0, 0, err
	}
	if err := unix.IoctlSetPointerInt(outer, unix.TIOCSPTLCK, 0); err != nil {
		return 0, 0, err
	}
	inner, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(outer), unix.TIOCGPTPEER, flags)
	if errno != 0 {
		return 0, 0, errno
	}
	return outer, inner, unix.IoctlSetWinsize(outer, unix.TIOCSWINSZ, &unix.Winsize{Row: size.Rows, Col: size.Columns})
}
