package seatbeltstub

import (
	"cmp"
	"errors"
	"math"
	"os"
	"runtime"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Landlock's rights, as Seatbelt groups them.
const (
	readData  = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	writeData = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	create    = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_REFER
	onFiles = unix.LANDLOCK_ACCESS_FS_READ_FILE | writeData

	// signalsABI is the first version of Landlock that confines signals.
	signalsABI = 6
	portRule   = 2 // LANDLOCK_RULE_NET_PORT
)

// linuxNeeds are what Linux's programs read in place of the calls that a Mac's make.
var linuxNeeds = []string{"/proc", "/sys/devices/system/cpu", "/etc/ld.so.cache", "/etc/nsswitch.conf"}

// Supported reports whether the kernel's Landlock can confine signals.
func Supported() bool {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return errno == 0 && abi >= signalsABI
}

// A grant is what the profile allows at a path that it names.
type grant struct {
	path   string
	folder bool
	rights uint64
}

// exec confines this thread, and replaces the process with the command.
func (p profile) exec(command []string) error {
	runtime.LockOSThread()
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return os.NewSyscallError("unshare", err)
	}
	grants := p.grants()
	if err := takeBack(grants); err != nil {
		return err
	}
	for _, path := range linuxNeeds {
		if info, err := os.Stat(path); err == nil {
			grants = append(grants, grant{path: path, folder: info.IsDir(), rights: readData})
		}
	}
	if p.allows("pseudo-tty", func(form) bool { return false }) { // only those that it makes
		if err := unix.Mount("devpts", "/dev/pts", "devpts", 0, "newinstance,ptmxmode=666"); err != nil {
			return os.NewSyscallError("mount /dev/pts", err)
		}
		grants = append(grants, grant{path: "/dev/pts", folder: true, rights: readData | writeData})
	}
	if err := p.restrict(grants); err != nil {
		return err
	}
	for capability := range uintptr(unix.CAP_LAST_CAP + 1) { // or root could read what covers a path
		_ = unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0) // an older kernel has fewer
	}
	return syscall.Exec(command[0], command, os.Environ())
}

// grants has the shallower paths first.
func (p profile) grants() (grants []grant) {
	for _, f := range p.allFilters() {
		info, err := os.Stat(f.path())
		if err != nil || info.IsDir() && f.word == "literal" || f.path() == "/dev/fd" {
			continue // Landlock cannot allow a folder without what is in it, and /dev/fd is in /proc
		}
		g := grant{path: f.path(), folder: info.IsDir()}
		for operation, rights := range map[string]uint64{
			"file-read-data": readData, "file-write-data": writeData, "file-write-create": create,
		} {
			if p.allows(operation, onPath(g.path)) {
				g.rights |= rights
			}
		}
		grants = append(grants, g)
	}
	slices.SortFunc(grants, func(a, b grant) int { return cmp.Compare(a.path, b.path) })
	return slices.Compact(grants)
}

func (p profile) restrict(grants []grant) error {
	handled := unix.LandlockRulesetAttr{
		Handled_access_fs:  readData | writeData | create,
		Handled_access_net: unix.LANDLOCK_ACCESS_NET_BIND_TCP | unix.LANDLOCK_ACCESS_NET_CONNECT_TCP,
	}
	if !p.allows("signal", func(f form) bool { return f.word == "target" && f.rest[0].word == "others" }) {
		handled.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	ruleset, _, errno := unix.Syscall(
		unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return os.NewSyscallError("make a ruleset", errno)
	}
	if err := errors.Join(addPaths(ruleset, grants), p.addPorts(ruleset)); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return os.NewSyscallError("apply the ruleset", errno)
	}
	return nil
}

func addPaths(ruleset uintptr, grants []grant) error {
	for _, g := range grants {
		if !g.folder {
			g.rights &= onFiles
		}
		if g.rights == 0 {
			continue
		}
		fd, err := unix.Open(g.path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err == nil {
			beneath := unix.LandlockPathBeneathAttr{Allowed_access: g.rights, Parent_fd: int32(fd)}
			err = addRule(ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, unsafe.Pointer(&beneath))
		}
		if err != nil {
			return &os.PathError{Op: "allow", Path: g.path, Err: err}
		}
	}
	return nil
}

// addPorts names every port that is allowed, since Landlock has no rule that denies.
func (p profile) addPorts(ruleset uintptr) error {
	rightsTo := func(port int) (rights uint64) {
		if p.allows("network-bind", onPort(port)) && p.allows("network-inbound", onPort(port)) {
			rights |= unix.LANDLOCK_ACCESS_NET_BIND_TCP
		}
		if p.allows("network-outbound", onPort(port)) {
			rights |= unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
		}
		return rights
	}
	named, others := map[int]bool{}, rightsTo(0)
	for _, f := range p.allFilters() {
		named[f.port()] = true
	}
	for port := range math.MaxUint16 + 1 {
		attribute := struct{ rights, port uint64 }{rights: others, port: uint64(port)}
		if named[port] {
			attribute.rights = rightsTo(port)
		}
		if attribute.rights == 0 {
			continue
		}
		if err := addRule(ruleset, portRule, unsafe.Pointer(&attribute)); err != nil {
			return os.NewSyscallError("allow a port", err)
		}
	}
	return nil
}

func addRule(ruleset, kind uintptr, attribute unsafe.Pointer) error {
	if _, _, errno := unix.RawSyscall6(
		unix.SYS_LANDLOCK_ADD_RULE,
		ruleset,
		kind,
		uintptr(attribute),
		0,
		0,
		0,
	); errno != 0 {
		return errno
	}
	return nil
}
