package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
)

// A keeper is our own binary, started again to end a program's processes where
// no PID namespace does. It reads a charge from its stdin. A byte on its control
// pipe means SIGTERM for all, and the end of that pipe means that we have died.
const (
	keeperArgument = "landrail-keeper"
	keeperControl  = 3 // the program's three streams follow
)

// The statuses that a shell gives.
const (
	notExecutable = 126
	notFound      = 127
	bySignal      = 128
)

// A childSpec is the program that a keeper runs.
type childSpec struct {
	Wrapper, Args []string
	Env           proc.Env
	Dir           string
	Terminal      bool
}

func init() {
	if len(os.Args) != 2 || os.Args[1] != keeperArgument {
		return
	}
	var c childSpec
	if err := errors.Join(gob.NewDecoder(os.Stdin).Decode(&c), adoptOrphans(), os.Chdir(c.Dir)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		syscall.Exit(1)
	}
	syscall.Exit(c.run())
}

func (c childSpec) run() (status int) {
	orphaned := make(chan os.Signal, 1)
	signal.Notify(orphaned, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT)
	program, err := c.start()
	if err != nil {
		fmt.Fprintf(os.NewFile(keeperControl+3, "stderr"), "landrail: cannot run %q: %v\n", c.Args[0], err)
		if errors.Is(err, syscall.ENOENT) || errors.Is(err, proc.ErrNotFound) {
			return notFound
		}
		return notExecutable
	}
	var stopping atomic.Bool
	killAll := func() {
		for ; ; time.Sleep(5 * time.Millisecond) { // a dying process may yet fork
			signalAll(program, syscall.SIGKILL)
		}
	}
	go func() {
		<-orphaned
		killAll()
	}()
	go func() {
		if n, _ := os.NewFile(keeperControl, "control").Read(make([]byte, 1)); n > 0 {
			stopping.Store(true)
			signalAll(program, syscall.SIGTERM)
			signalAll(program, syscall.SIGCONT)
			time.Sleep(time.Second)
		}
		killAll()
	}()
	for {
		var wait syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &wait, 0, nil)
		if errors.Is(err, syscall.ECHILD) {
			if !adoptsOrphans {
				signalAll(program, syscall.SIGKILL)
			}
			return status
		}
		if pid != program {
			continue
		}
		status = wait.ExitStatus()
		if wait.Signaled() {
			status = bySignal + int(wait.Signal())
		}
		if !stopping.Load() {
			time.AfterFunc(strayTimeout, func() { syscall.Exit(status) }) // as for one that sudo started
			go killAll()
		}
	}
}

func (c childSpec) start() (int, error) {
	// Also whatever our parent inherited from a careless shell.
	open, _ := filepath.Glob("/dev/fd/*")
	for _, path := range append(open, "3", "4", "5", "6") {
		if fd, err := strconv.Atoi(filepath.Base(path)); err == nil {
			syscall.CloseOnExec(fd)
		}
	}
	program, args := c.Args[0], c.Args
	if !strings.Contains(program, "/") {
		var err error
		if program, err = c.Env.LookPath(program); err != nil {
			return 0, err
		}
	}
	if c.Wrapper != nil {
		if err := syscall.Access(program, 1); err != nil { // X_OK; the wrapper has statuses of its own
			return 0, err
		}
		program, args = c.Wrapper[0], slices.Concat(c.Wrapper, []string{program}, args[1:])
	}
	return syscall.ForkExec(program, args, &syscall.ProcAttr{
		Env:   c.Env,
		Files: []uintptr{keeperControl + 1, keeperControl + 2, keeperControl + 3},
		Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: c.Terminal},
	})
}
