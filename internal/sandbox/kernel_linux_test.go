package sandbox_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox"
)

// leftToBwrap reports that the launcher has no privilege with which to restrict more.
func (w *world) leftToBwrap() bool { return w.backend.Name() == "bwrap" && os.Geteuid() != 0 }

func TestProgramHasNoPrivileges(t *testing.T) {
	conform(t, func(w *world) {
		const none = "0000000000000000"
		w.equal(strings.Fields(w.sh(`grep -E '^(Cap[IPEA]|NoNewPrivs|Seccomp:)' /proc/self/status`)), []string{
			"CapInh:", none, "CapPrm:", none, "CapEff:", none, "CapAmb:", none, "NoNewPrivs:", "1", "Seccomp:", "2",
		})
		if !w.leftToBwrap() {
			w.equal(w.sh(`grep CapBnd /proc/self/status`), "CapBnd:\t"+none+"\n")
		}
		for _, kind := range []string{"user", "mnt", "pid", "net", "ipc", "uts"} {
			ours, err := os.Readlink("/proc/self/ns/" + kind)
			w.must(err)
			if w.output("readlink", "/proc/self/ns/"+kind) == ours+"\n" {
				w.Errorf("the %s namespace is ours", kind)
			}
		}
		w.sh(`test "$(cut -d' ' -f6 /proc/$$/stat)" = $$`) // it leads a session
		// Root owns these, and needs no capability to change them.
		w.sh(`! test -w /proc/sys/kernel/core_pattern && ! test -w /proc/sysrq-trigger`)
		if !w.leftToBwrap() {
			w.sh(`grep -q ' /dev/null ro,' /proc/self/mountinfo`)
		}
		if os.Geteuid() == 0 {
			w.equal(w.sh(`cat /proc/sys/user/max_user_namespaces`), "0\n")
		}
	})
}

func TestFirstProcessIsOutOfReach(t *testing.T) {
	conform(t, func(w *world) {
		w.denied("read", "/proc/1/environ", "/proc/1/maps", "/proc/1/exe", "/proc/1/cwd")
		w.sh(`for fd in 0 1 2 3; do if readlink /proc/1/fd/$fd; then exit 1; fi; done`)
		w.denied("syscall", fmt.Sprintf("%d,%d,1", unix.SYS_PTRACE, unix.PTRACE_SEIZE))
		w.equal(w.sh(`for signal in TERM INT QUIT SEGV KILL; do kill -$signal 1; done; sleep 0.05; echo alive`), "alive\n")
	})
}

func TestSystemCallsAreFiltered(t *testing.T) {
	conform(t, func(w *world) {
		// Without the filter, each of these succeeds or fails in another way.
		for call, want := range map[string]unix.Errno{
			fmt.Sprintf("%d,0,%d", unix.SYS_IOCTL, unix.TIOCSTI):                      unix.EPERM,
			fmt.Sprintf("%d,0,%d", unix.SYS_IOCTL, uint64(1<<32|unix.TIOCSTI)):        unix.EPERM,
			fmt.Sprintf("%d,0,%d", unix.SYS_IOCTL, unix.TIOCLINUX):                    unix.EPERM,
			fmt.Sprintf("%d,%d,%d", unix.SYS_SOCKET, unix.AF_VSOCK, unix.SOCK_STREAM): unix.EAFNOSUPPORT,
			fmt.Sprintf("%d,%d,%d", unix.SYS_SOCKET, unix.AF_PACKET, unix.SOCK_DGRAM): unix.EAFNOSUPPORT,
			fmt.Sprint(unix.SYS_IO_URING_SETUP):                                       unix.ENOSYS,
			fmt.Sprint(unix.SYS_KEYCTL):                                               unix.ENOSYS,
			fmt.Sprint(unix.SYS_BPF):                                                  unix.ENOSYS,
			fmt.Sprint(unix.SYS_OPEN_BY_HANDLE_AT):                                    unix.ENOSYS,
		} {
			w.equal(w.output(w.agent, "syscall", call), fmt.Sprintf("syscall %s: denied (%v)\n", call, want))
		}
		w.allowed("syscall", fmt.Sprintf("%d,%d,%d", unix.SYS_SOCKET, unix.AF_NETLINK, unix.SOCK_RAW))
	})
}

func TestReadOnlyReachesMountsBelow(t *testing.T) {
	conform(t, func(w *world) {
		// The parent gets a mount namespace of its own, with a tmpfs below the source.
		tools := w.mkdir(w.dir, "tools")
		below := w.mkdir(tools, "below")
		w.mount(sandbox.Mount{Source: tools})
		parent := w.parent(nil, w.agent, "read", below+"/file", "write", below+"/file")
		parent.Args = append([]string{"/bin/sh", "-ec", `mount -t tmpfs none "$0"; echo x >"$0/file"; exec "$1"`, below}, parent.Args...)
		parent.Env = parent.Env.With("PATH=" + w.spec.Env.Get("PATH"))
		parent.Attr = func(attr *unix.SysProcAttr) {
			attr.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS
			attr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
			attr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
		}
		out, err := proc.Output(w.Context(), parent)
		w.must(err)
		w.equal(string(out), fmt.Sprintf("read %s/file: allowed\nwrite %[1]s/file: denied (read-only file system)\n", below))
	})
}

func TestDeniedSystemIsRefused(t *testing.T) {
	conform(t, func(w *world) {
		for symptom, calls := range map[string][]uint32{
			"new namespaces are denied": {unix.SYS_CLONE}, // as in Docker
			"mounting is denied":        {unix.SYS_MOUNT}, // as under Ubuntu's AppArmor
			"filter system calls":       {unix.SYS_SECCOMP},
			"drop capabilities":         {unix.SYS_PRCTL},
			"enter the root":            {unix.SYS_PIVOT_ROOT},
		} {
			if w.leftToBwrap() && symptom == "drop capabilities" {
				continue
			}
			if w.backend.Name() == "bwrap" && symptom != "filter system calls" && symptom != "drop capabilities" {
				symptom = "bwrap: " // the words differ by version
			}
			out, err := proc.Output(w.Context(), w.parent(calls, w.agent, "write", "started"))
			w.must(err)
			if text := string(out); !strings.HasPrefix(text, "sandbox_unavailable: ") || !strings.Contains(text, symptom) || strings.HasSuffix(text, "next: \n") {
				w.Errorf("want a refusal with %q and a fix, got %s", symptom, out)
			}
		}
		w.holds(w.work)
	})
}

// denyCalls makes the calls fail for this goroutine and its children: clone
// only for a user namespace, and prctl only for dropping a capability.
func denyCalls(calls []uint32) error {
	const load, is = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ
	runtime.LockOSThread()
	for _, call := range calls {
		argument := unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JGE, Jf: 1}
		switch call {
		case unix.SYS_CLONE:
			argument.Code, argument.K = unix.BPF_JMP|unix.BPF_JSET, unix.CLONE_NEWUSER
		case unix.SYS_PRCTL:
			argument.Code, argument.K = is, unix.PR_CAPBSET_DROP
		}
		rules := []unix.SockFilter{
			{Code: load}, {Code: is, K: call, Jf: 3}, {Code: load, K: 16}, argument,
			{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
			{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
		}
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return err
		}
		program := unix.SockFprog{Len: uint16(len(rules)), Filter: &rules[0]}
		if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
			return errno
		}
	}
	return nil
}
