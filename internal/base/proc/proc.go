// Package proc is the only code that starts processes on the host. A child gets
// exactly the environment that it is given, and its process group ends with it.
// It confines nothing: whatever a repository or an agent chose goes through
// package sandbox.
package proc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

const (
	// drain is how long a cancelled child may take to leave, and how long its
	// own children may hold its output open after it has left.
	drain = time.Second
	// stderrCap bounds what an ExitError keeps.
	stderrCap = 8 << 10
)

// A Command is one program to run on the host.
type Command struct {
	Args   []string // Args[0] is absolute, or is looked up in Env's PATH
	Dir    string
	Env    Env // the whole environment; nil means none
	Stdin  io.Reader
	Stdout io.Writer
	Stderr io.Writer  // nil keeps the end of it for the ExitError
	Files  []*os.File // become descriptors 3, 4, ...

	// Foreground leaves the child in our process group, so that it can ask on
	// the terminal: an editor, a passphrase prompt.
	Foreground bool
	// Attr, if set, adjusts how the process is created.
	Attr func(*syscall.SysProcAttr)
	// Started, if set, is called with the child's id once it runs.
	Started func(pid int)
}

// An ExitError reports a program that ran and did not exit with 0.
type ExitError struct {
	Program string
	Code    int // 128 plus the signal, for a death by signal
	Stderr  string
}

func (e *ExitError) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("%s: exit status %d", e.Program, e.Code)
	}
	return fmt.Sprintf("%s: exit status %d: %s", e.Program, e.Code, e.Stderr)
}

// ExitCode returns the status in err, or -1 if err is not an ExitError.
func ExitCode(err error) int {
	if exit, ok := errors.AsType[*ExitError](err); ok {
		return exit.Code
	}
	return -1
}

// Run runs c to its end. When ctx ends first, the child gets SIGTERM, then
// SIGKILL a second later, and Run returns ctx's error.
func Run(ctx context.Context, c Command) error {
	path, err := c.Env.LookPath(c.Args[0])
	if err != nil {
		return err
	}
	stderr := NewTail(stderrCap)
	cmd := exec.CommandContext(ctx, path, c.Args[1:]...)
	cmd.Dir, cmd.Env = c.Dir, append([]string{}, c.Env...)
	cmd.Stdin = c.Stdin
	cmd.Stdout = c.Stdout
	cmd.Stderr = c.Stderr
	cmd.ExtraFiles = c.Files
	if c.Stderr == nil {
		cmd.Stderr = stderr
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !c.Foreground}
	dieWithParent(cmd.SysProcAttr)
	if c.Attr != nil {
		c.Attr(cmd.SysProcAttr)
	}
	signal := func(sig syscall.Signal) error {
		if c.Foreground {
			return cmd.Process.Signal(sig)
		}
		return syscall.Kill(-cmd.Process.Pid, sig)
	}
	cmd.Cancel = func() error { return signal(syscall.SIGTERM) }
	cmd.WaitDelay = drain

	// The parent-death signal is tied to the thread that forked.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	output, err := pipeOutputs(cmd)
	if err == nil {
		err = cmd.Start()
	}
	closeAll(output.theirs)
	if err != nil {
		_ = output.finish() // nothing was printed
		return err
	}
	if c.Started != nil {
		c.Started(cmd.Process.Pid)
	}
	err = cmp.Or(cmd.Wait(), output.finish())
	_ = signal(syscall.SIGKILL) // whatever the child left behind; usually nothing

	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case exited:
		return &ExitError{
			Program: filepath.Base(path),
			Code:    statusOf(exit.ProcessState),
			Stderr:  strings.TrimSpace(stderr.String()),
		}
	default:
		return err
	}
}

// Output runs c and returns its stdout, also when it fails.
func Output(ctx context.Context, c Command) ([]byte, error) {
	var stdout bytes.Buffer
	c.Stdout = &stdout
	err := Run(ctx, c)
	return stdout.Bytes(), err
}

func statusOf(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
