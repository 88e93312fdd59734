package sandbox

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox/launcher"
)

// A keeper is our own binary, started again to end a program's processes where
// no PID namespace does. It reads a childSpec from its stdin. A byte on its control
// pipe means SIGTERM for all, and the end of that pipe means that we have died.
// Under Seatbelt it runs inside the sandbox, where the kernel tells it which processes belong.
const (
	keeperArgument = "landrail-keeper"
	keeperControl  = 3 // the program's three streams follow
	killInterval   = 5 * time.Millisecond
)

// The statuses that a shell gives.
const (
	notExecutable = 126
	notFound      = 127
	bySignal      = 128
)

// keeperFinished is what a keeper prints when it has done its job, so that its own death is no exit status.
const keeperFinished = "finished"

// A childSpec is the program that a keeper runs.
type childSpec struct {
	Args     []string
	Env      proc.Env
	Dir      string
	Terminal bool
	// Confined says that the keeper is in the program's sandbox.
	Confined bool
}

// A keeper is the state of that process.
type keeper struct {
	program  int
	confined bool
	family   family
	turn     sync.Mutex // to use the family
}

func init() {
	if len(os.Args) != 2 || os.Args[1] != keeperArgument {
		return
	}
	status, err := runKeeper()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		syscall.Exit(1)
	}
	fmt.Print(keeperFinished)
	syscall.Exit(status)
}

func runKeeper() (status int, err error) {
	var c childSpec
	if err := cmp.Or(gob.NewDecoder(os.Stdin).Decode(&c), os.Chdir(c.Dir)); err != nil {
		return 0, err
	}
	k := &keeper{confined: c.Confined, family: descendants{seen: map[processID]bool{}}}
	if c.Confined {
		k.family, err = newSandboxMates(listProcesses, syscall.Kill)
	} else {
		err = adoptOrphans()
	}
	if err != nil {
		return 0, err
	}
	orphaned := make(chan os.Signal, 1)
	signal.Notify(orphaned, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT)
	if k.program, err = c.start(); err != nil {
		fmt.Fprintf(os.NewFile(keeperControl+3, "stderr"), "landrail: cannot run %q: %v\n", c.Args[0], err)
		if errors.Is(err, syscall.ENOENT) || errors.Is(err, proc.ErrNotFound) {
			return notFound, nil
		}
		return notExecutable, nil
	}
	go func() {
		<-orphaned
		k.killAll()
	}()
	return k.watch(), nil
}

// watch returns the program's status once the whole family is dead.
func (k *keeper) watch() int {
	var stopping atomic.Bool
	go func() {
		if n, _ := os.NewFile(keeperControl, "control").Read(make([]byte, 1)); n > 0 {
			stopping.Store(true)
			k.signal(syscall.SIGTERM)
			k.signal(syscall.SIGCONT)
			time.Sleep(time.Second)
		}
		k.killAll()
	}()
	exited, childless := make(chan int, 1), make(chan struct{})
	go k.reap(exited, childless)
	status := <-exited
	last := syscall.SIGKILL
	if stopping.Load() {
		last = 0 // the others keep the rest of their second
	}
	// The limit is for a process that cannot be ended, such as one that sudo started.
	for limit := time.Now().Add(strayTimeout); time.Now().Before(limit); {
		if k.signal(last) {
			time.Sleep(killInterval)
			continue
		}
		select {
		case <-childless:
			return status
		case <-time.After(killInterval):
		}
	}
	return status
}

func (k *keeper) reap(exited chan<- int, childless chan<- struct{}) {
	defer close(childless)
	for awaited := k.program; ; {
		var wait syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &wait, 0, nil); {
		case errors.Is(err, syscall.ECHILD):
			return
		case pid == awaited && wait.Signaled():
			exited <- bySignal + int(wait.Signal())
			awaited = 0
		case pid == awaited:
			exited <- wait.ExitStatus()
			awaited = 0
		}
	}
}

func (k *keeper) killAll() {
	for ; ; time.Sleep(killInterval) { // a dying process may yet fork
		k.signal(syscall.SIGKILL)
	}
}

func (k *keeper) signal(signal syscall.Signal) (left bool) {
	k.turn.Lock()
	defer k.turn.Unlock()
	left = k.family.signal(signal)
	if !adoptsOrphans && !k.confined { // the group still holds most orphans
		left = syscall.Kill(-k.program, signal) == nil || left
	}
	return left
}

func (c childSpec) start() (int, error) {
	// Also whatever our parent inherited from a careless shell.
	open, _ := filepath.Glob("/dev/fd/*")
	for _, path := range append(open, "3", "4", "5", "6") {
		if fd, err := strconv.Atoi(filepath.Base(path)); err == nil {
			syscall.CloseOnExec(fd)
		}
	}
	program := c.Args[0]
	if !strings.Contains(program, "/") {
		var err error
		if program, err = c.Env.LookPath(program); err != nil {
			return 0, err
		}
	}
	launcher.LowerPriority()
	return syscall.ForkExec(program, c.Args, &syscall.ProcAttr{
		Env:   c.Env,
		Files: []uintptr{keeperControl + 1, keeperControl + 2, keeperControl + 3},
		Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: c.Terminal},
	})
}
