package launcher

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// socketsABI is the first version of Landlock that governs Unix sockets by path.
const socketsABI = 9

// ScopesSockets reports whether the kernel can tell a sandbox's own Unix sockets from the host's.
func ScopesSockets() bool {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return errno == 0 && abi >= socketsABI
}

// scopeSockets lets this thread and its children reach by path only the Unix sockets that they
// made themselves. Abstract ones belong to the network namespace. Landlock also ends mounting.
func scopeSockets() error {
	// A ruleset forbids moving a file to another folder, unless a rule allows that.
	const move = unix.LANDLOCK_ACCESS_FS_REFER
	handled := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX | move}
	ruleset, _, errno := unix.Syscall(
		unix.SYS_LANDLOCK_CREATE_RULESET,
		uintptr(unsafe.Pointer(&handled)),
		unsafe.Sizeof(handled),
		0,
	)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))
	root, err := unix.Open("/", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(root)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: move, Parent_fd: int32(root)}
	_, _, errno = unix.Syscall6(
		unix.SYS_LANDLOCK_ADD_RULE,
		ruleset,
		unix.LANDLOCK_RULE_PATH_BENEATH,
		uintptr(unsafe.Pointer(&rule)),
		0,
		0,
		0,
	)
	if errno == 0 {
		_, _, errno = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0)
	}
	if errno != 0 {
		return errno
	}
	return nil
}

// onlySocketPairs refuses every Unix socket that could be given an address. That includes one of a
// pair for datagrams, which can send to any other. It expects the call's number to be loaded, and loads it again.
func onlySocketPairs() filter {
	const typeBits = 0xf // the others are flags
	isUnix, denied := []uint32{unix.AF_UNIX}, refuse(unix.EACCES)
	connected := when([]uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET}, verdict(unix.SECCOMP_RET_ALLOW))
	return append(
		when([]uint32{unix.SYS_SOCKET}, load(firstArgument), when(isUnix, denied), load(callNumber)),
		when(
			[]uint32{unix.SYS_SOCKETPAIR},
			load(firstArgument),
			when(
				isUnix,
				load(secondArgument),
				filter{{Code: unix.BPF_ALU | unix.BPF_AND, K: typeBits}},
				connected,
				denied,
			),
			load(callNumber),
		)...,
	)
}
