package launcher

import (
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	thirdArgument = 32
	// rmdirOnAMD64 is the number of a call that the other architectures lack.
	rmdirOnAMD64 = 84
)

// reportRemovals makes each rmdir wait for an answer on the descriptor that it returns. It
// returns none if the kernel refuses, as it does below another such filter. That takes no limit away.
func reportRemovals() []int {
	report := verdict(unix.SECCOMP_RET_USER_NOTIF)
	rules := load(callNumber)
	if runtime.GOARCH == "amd64" {
		rules = append(rules, when([]uint32{rmdirOnAMD64}, report)...)
	}
	rules = slices.Concat(rules,
		when([]uint32{unix.SYS_UNLINKAT}, load(thirdArgument), when([]uint32{unix.AT_REMOVEDIR}, report)),
		verdict(unix.SECCOMP_RET_ALLOW))
	program := unix.SockFprog{Len: uint16(len(rules)), Filter: &rules[0]}
	// From Linux 5.19, a signal need not interrupt the wait.
	for _, flag := range []uintptr{unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, 0} {
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
			unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|flag, uintptr(unsafe.Pointer(&program)))
		if errno == 0 {
			return []int{int(fd)}
		}
	}
	return nil
}
