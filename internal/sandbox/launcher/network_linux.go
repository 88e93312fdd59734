package launcher

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// buildNetwork raises the loopback and returns a listener on it for each port.
// A socket stays in the namespace that made it, whoever accepts on it.
func buildNetwork(ports []int) ([]int, error) {
	sockets, err := newSockets(len(ports))
	if err == nil {
		err = Wire(sockets, ports)
	}
	if err != nil {
		return nil, err
	}
	return sockets[1:], unix.Close(sockets[0])
}

// newSockets makes one for the loopback's settings, and then one for each port.
func newSockets(ports int) ([]int, error) {
	sockets := make([]int, 1+ports)
	for i := range sockets {
		var err error
		sockets[i], err = unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			return nil, fmt.Errorf("make a socket: %w", err)
		}
	}
	return sockets, nil
}

// Wire raises the loopback of the first socket's namespace, and has the others listen on it.
func Wire(sockets, ports []int) error {
	if err := raiseLoopback(sockets[0]); err != nil {
		return fmt.Errorf("raise the loopback: %w", err)
	}
	for i, port := range ports {
		if err := listen(sockets[1+i], port); err != nil {
			return fmt.Errorf("listen on port %d: %w", port, err)
		}
	}
	return nil
}

func raiseLoopback(fd int) error {
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request); err != nil {
		return err
	}
	// With no address but 127.0.0.1, glibc decides that the machine has no IPv4,
	// and a lookup with AI_ADDRCONFIG does not find even localhost.
	alias, err := unix.NewIfreq("lo:1")
	if err != nil {
		return err
	}
	if err := alias.SetInet4Addr([]byte{127, 0, 0, 2}); err != nil {
		return err
	}
	return unix.IoctlIfreq(fd, unix.SIOCSIFADDR, alias)
}

func listen(fd, port int) error {
	if err := unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}); err != nil {
		return err
	}
	return unix.Listen(fd, unix.SOMAXCONN)
}

// sendSocket answers the parent's request for a socket.
func sendSocket(request byte) {
	family := unix.AF_INET
	if request == MakeIPv6Socket {
		family = unix.AF_INET6
	}
	var rights []byte
	if fd, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0); err == nil {
		defer unix.Close(fd)
		rights = unix.UnixRights(fd)
	}
	_ = unix.Sendmsg(controlFD, []byte{0}, rights, nil, unix.MSG_NOSIGNAL) // fails once the parent is dead
}
