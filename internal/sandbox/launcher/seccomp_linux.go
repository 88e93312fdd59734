package launcher

import (
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// architectures are little-endian and have no socketcall, as the filter assumes.
var architectures = map[string]uint32{
	"amd64":   unix.AUDIT_ARCH_X86_64,
	"arm64":   unix.AUDIT_ARCH_AARCH64,
	"riscv64": unix.AUDIT_ARCH_RISCV64,
}

// absentCalls reach past namespaces, or open much of the kernel for little use.
// They fail as on a kernel built without them, which programs know how to meet.
var absentCalls = []uint32{
	unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER,
	unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
	unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD,
	unix.SYS_SYSLOG, unix.SYS_OPEN_BY_HANDLE_AT,
}

// families are the kinds of socket that a network namespace confines. Others,
// such as vsock, would lead out of it.
var families = []uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}

// Offsets in struct seccomp_data. Those of the arguments are of the low halves,
// which are all that the kernel reads of a family or an ioctl request.
const (
	callNumber     = 0
	callABI        = 4
	firstArgument  = 16
	secondArgument = 24
)

// x32Bit marks the calls of amd64's x32 ABI.
const x32Bit = 1 << 30

type filter = []unix.SockFilter

func filterSyscalls(sockets Sockets) error {
	abi, ok := architectures[runtime.GOARCH]
	if !ok {
		return fmt.Errorf("no filter for %s", runtime.GOARCH)
	}
	allow, kill := verdict(unix.SECCOMP_RET_ALLOW), verdict(unix.SECCOMP_RET_KILL_PROCESS)
	var socketRules filter
	if sockets == OnlySocketPairs {
		socketRules = onlySocketPairs()
	}
	rules := slices.Concat(
		load(callABI),
		filter{{Code: unix.BPF_JMP | unix.BPF_JEQ, K: abi, Jt: 1}}, kill,
		load(callNumber),
		// Tracers skip a call by setting its number to -1, which has the x32 bit too.
		filter{{Code: unix.BPF_JMP | unix.BPF_JSET, K: x32Bit, Jf: 1}}, refuse(unix.ENOSYS),
		when(absentCalls, refuse(unix.ENOSYS)),
		socketRules,
		when([]uint32{unix.SYS_SOCKET, unix.SYS_SOCKETPAIR},
			load(firstArgument), when(families, allow), refuse(unix.EAFNOSUPPORT)),
		when([]uint32{unix.SYS_IOCTL},
			load(secondArgument), when([]uint32{unix.TIOCSTI, unix.TIOCLINUX}, refuse(unix.EPERM))),
		allow,
	)
	program := unix.SockFprog{Len: uint16(len(rules)), Filter: &rules[0]}
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	return nil
}

func load(offset uint32) filter {
	return filter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func verdict(action uint32) filter { return filter{{Code: unix.BPF_RET, K: action}} }

func refuse(errno unix.Errno) filter { return verdict(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

// when runs then if the loaded word is one of values, and otherwise skips it.
func when(values []uint32, then ...filter) filter {
	body := slices.Concat(then...)
	tests := make(filter, len(values))
	for i, value := range values {
		tests[i] = unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: value, Jt: uint8(len(values) - 1 - i)}
	}
	tests[len(tests)-1].Jf = uint8(len(body))
	return append(tests, body...)
}
