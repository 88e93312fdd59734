package sandbox

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
)

// The program that Probe runs is our own binary. Its arguments are Probe's folder and, if the host
// has a loopback, the address of Probe's listener. With neither, it is the process that stays behind.
const (
	probeArgument = "landrail-probe"
	// probeLinger is how long that process lives if nothing ends it.
	probeLinger = 10 * time.Second
)

// The files in Probe's folder. Each holds its own name.
const (
	probeOutside   = "outside/secret"
	probeReadOnly  = "shown/file"
	probeHidden    = "shown/secret"
	probeThrowaway = "source/file"
	probeLock      = "writable/lock"
)

// The lines that the program prints.
const (
	readOutside     = "read a file outside it"
	readHidden      = "read a hidden file"
	reachedListener = "reached a port of the host that it was not given"
	probeFinished   = "finished"
)

func init() {
	if len(os.Args) < 2 || os.Args[1] != probeArgument {
		return
	}
	if len(os.Args) == 2 {
		time.Sleep(probeLinger)
	} else if err := tryBounds(os.Args[2], os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		syscall.Exit(1)
	}
	syscall.Exit(0)
}

func tryBounds(dir string, listeners []string) error {
	reads := func(name string) bool {
		content, _ := os.ReadFile(filepath.Join(dir, name)) // a refusal is what is wanted
		return string(content) == name
	}
	if !reads(probeReadOnly) {
		return errors.New("it cannot read a file that it was given")
	}
	if reads(probeOutside) {
		fmt.Println(readOutside)
	}
	if reads(probeHidden) {
		fmt.Println(readHidden)
	}
	for _, name := range []string{probeOutside, probeReadOnly} {
		_ = os.Truncate(filepath.Join(dir, name), 0) // Probe looks at the files
		_ = os.WriteFile(filepath.Join(dir, name), []byte("written"), 0o600)
	}
	for _, address := range listeners {
		if conn, err := net.DialTimeout("tcp", address, time.Second); err == nil {
			conn.Close()
			fmt.Println(reachedListener)
		}
	}
	if err := os.WriteFile(filepath.Base(probeThrowaway), []byte("written"), 0o600); err != nil {
		return err
	}
	if err := leaveProcess(filepath.Join(dir, probeLock)); err != nil {
		return err
	}
	fmt.Println(probeFinished)
	return nil
}

// leaveProcess starts a process in a new session, which holds a lock for as long as it lives.
func leaveProcess(path string) error {
	lock, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	_, err = syscall.ForkExec(os.Args[0], os.Args[:2], &syscall.ProcAttr{
		Files: []uintptr{lock.Fd(), lock.Fd(), lock.Fd()},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	return err
}

// ownLoader shows the C library of a binary that was linked against one outside the system's
// folders, as conda's and Homebrew's compilers do.
func ownLoader(self string) []Mount {
	binary, err := elf.Open(self)
	if err != nil {
		return nil // macOS has another format, and one loader
	}
	defer binary.Close()
	for _, segment := range binary.Progs {
		if segment.Type != elf.PT_INTERP {
			continue
		}
		path, _ := io.ReadAll(segment.Open()) // we were started with it
		dir := filepath.Dir(strings.TrimRight(string(path), "\x00"))
		if !strings.HasPrefix(dir, "/lib") && !proc.Within("/usr", dir) && !proc.Within("/nix/store", dir) {
			return []Mount{{Source: dir}}
		}
	}
	return nil
}
