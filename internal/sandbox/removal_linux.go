package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
)

// A program cannot remove a mount point, so `rm -rf node_modules` would fail at its last
// step. The kernel therefore tells us of each rmdir. When one names a Layered mount that has
// been emptied, we remove the mount point from outside, which ends the mount.
//
// This grants nothing. The program could write the folder around the mount already, and no
// decision about access rests on what is read from its memory.

// A removable is a Layered mount that lies directly in a Writable one.
type removable struct {
	Mount
	holder string // the Writable mount's source
	name   string // the mount point, below holder
	gone   bool
}

type removables []*removable

func findRemovables(mounts []Mount) (found removables) {
	for _, m := range mounts {
		if m.Access != Layered {
			continue
		}
		var holder Mount
		for _, other := range mounts {
			if other.Target != m.Target && len(other.Target) > len(holder.Target) &&
				proc.Within(other.Target, m.Target) {
				holder = other
			}
		}
		if holder.Access == Writable {
			name := strings.TrimPrefix(m.Target, holder.Target+"/")
			found = append(found, &removable{Mount: m, holder: holder.Source, name: name})
		}
	}
	return found
}

// The kernel's struct seccomp_notif and struct seccomp_notif_resp.
type (
	notification struct {
		id         uint64
		pid, _     uint32
		call       int32
		_          uint32
		_          uint64
		parameters [6]uint64
	}
	notificationReply struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}
)

// serve answers each rmdir in the sandbox until the sandbox is gone.
func (all removables) serve(alive context.Context, listener *os.File) {
	const pollMilliseconds = 100
	defer listener.Close()
	fd := listener.Fd()
	for alive.Err() == nil {
		ready := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
		_, _ = unix.Poll(ready, pollMilliseconds) // after an interruption nothing is ready
		if ready[0].Revents&unix.POLLHUP != 0 {
			return
		}
		if ready[0].Revents&unix.POLLIN == 0 {
			continue
		}
		var call notification
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&call)))
		if errno != 0 { // the caller has died or was interrupted
			continue
		}
		reply := notificationReply{id: call.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		if r, path := all.namedBy(call); r != nil && !r.unmountIfEmpty(path) {
			// As for an ordinary folder. Node removes a folder's content only after this error.
			reply.errno, reply.flags = -int32(unix.ENOTEMPTY), 0
		}
		_, _, _ = unix.Syscall(unix.SYS_IOCTL, fd, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&reply)))
	}
}

// namedBy returns the mount that a call would remove, if any, and the path by which we reach it.
func (all removables) namedBy(call notification) (*removable, string) {
	process := fmt.Sprint("/proc/", call.pid)
	from, address := process+"/cwd/", call.parameters[0]
	if call.call == unix.SYS_UNLINKAT {
		address = call.parameters[1]
		if folder := int32(call.parameters[0]); folder != unix.AT_FDCWD {
			from = fmt.Sprint(process, "/fd/", folder, "/")
		}
	}
	memory, err := os.Open(process + "/mem")
	if err != nil {
		return nil, ""
	}
	defer memory.Close()
	text := make([]byte, unix.PathMax)
	_, _ = memory.ReadAt(text, int64(address)) // the path may end its part of the memory
	text, _, _ = bytes.Cut(text, []byte{0})
	name := strings.TrimRight(string(text), "/")
	if filepath.IsAbs(name) {
		from = process + "/root"
	}
	for _, r := range all {
		if r.gone || filepath.Base(name) != filepath.Base(r.Target) {
			continue
		}
		path := process + "/root" + r.Target
		named, namedErr := os.Lstat(from + name)
		mounted, err := os.Lstat(path)
		if namedErr == nil && err == nil && mounted.IsDir() && os.SameFile(named, mounted) {
			return r, path
		}
	}
	return nil, ""
}

// unmountIfEmpty leaves an ordinary empty folder in the mount's place. It reports false if the mount has content.
func (r *removable) unmountIfEmpty(path string) bool {
	folder, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return true // the kernel gives its own answer
	}
	names, _ := folder.Readdirnames(1)
	folder.Close()
	if len(names) > 0 {
		return false
	}
	if holder, err := os.OpenRoot(r.holder); err == nil { // the program may have left symlinks there
		defer holder.Close()
		if r.gone = holder.Remove(r.name) == nil; r.gone {
			_ = holder.Mkdir(r.name, 0o755) // without it the call fails as for any missing folder
		}
	}
	return true
}

// reset empties the Upper of each mount that was removed. Its deletions would show the next sandbox an empty folder.
func (all removables) reset() (err error) {
	for _, r := range slices.DeleteFunc(slices.Clone(all), func(r *removable) bool { return !r.gone }) {
		err = errors.Join(err, privatefs.RemoveAll(r.Upper), os.Mkdir(r.Upper, 0o700))
	}
	return err
}
