package launcher

import "golang.org/x/sys/unix"

// The parent's requests for the kernel's tables of the sandbox's TCP sockets. Each is
// answered with one byte, and with the open file if there is one.
const (
	OpenIPv4Table = 14
	OpenIPv6Table = 16
)

// sendTable answers the parent's request for a table. The file stays that of this network, whoever reads it.
func sendTable(request byte) {
	name := "/proc/self/net/tcp"
	if request == OpenIPv6Table {
		name += "6"
	}
	var rights []byte
	if fd, err := unix.Open(name, unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
		defer unix.Close(fd)
		rights = unix.UnixRights(fd)
	}
	_ = unix.Sendmsg(controlFD, []byte{0}, rights, nil, unix.MSG_NOSIGNAL) // fails once the parent is dead
}
