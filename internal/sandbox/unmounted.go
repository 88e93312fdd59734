package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

// None names the back end that confines nothing.
const None = "none"

// strayTimeout is how long a process that the keeper could not end may delay a Run.
const strayTimeout = 5 * time.Second

// unmounted runs a program on a stage, in the host's own file system and network.
type unmounted struct {
	name string
	// confine adapts a program to the sandbox, and returns the command that starts our own binary
	// in it. It is nil for None.
	confine func(context.Context, *stage, *childSpec) ([]string, error)
}

// Unmounted reports whether b's programs see the host's own paths and
// loopback. Each Port then needs a Listener or must be Direct, and a path that
// reaches the program outside Args and Env must go through Locate.
func Unmounted(b Backend) bool {
	_, is := plain(b).(unmounted)
	return is
}

// Locate returns the path at which b's program finds one that lies in spec's working folder.
func Locate(b Backend, spec Spec, path string) string {
	if !Unmounted(b) {
		return path
	}
	return movesOf(arrange(spec)).apply(path)
}

func (u unmounted) Name() string { return u.name }

// Run returns a fault.RoleViolatedReadOnly, whatever else happened, if the
// working folder was read-only and has been written.
func (u unmounted) Run(ctx context.Context, spec Spec) (status int, err error) {
	if len(spec.Args) == 0 {
		return 0, unavailable("no program to run")
	}
	if len(spec.Secrets) > 0 {
		return 0, fault.New(fault.SandboxUnavailable,
			"`sandbox: %s` has no private memory in which to keep a credential's file", u.name).
			Then("present the credential by variable or on stdin")
	}
	if u.confine != nil && (spec.HostFiles || spec.HostNetwork) {
		return 0, fault.New(fault.SandboxUnavailable,
			"`sandbox: %s` cannot give a task the host's files or network", u.name).
			Then("give the task `sandbox: strict` and `network: restricted`, or set `sandbox: none` in your config.yaml")
	}
	for _, port := range spec.Ports {
		if port.Listener == nil && !port.Direct {
			return 0, fault.New(fault.SandboxUnavailable,
				"`sandbox: %s` cannot forward port %d, since it has no loopback of its own", u.name, port.Number).
				Then("list only services on 127.0.0.1, such as a tunnel of your own")
		}
	}
	s, err := newStage(ctx, spec)
	defer func() { err = also(err, s.clear()) }()
	if err != nil {
		return 0, cmp.Or(ctx.Err(), error(unavailable("%w", err)))
	}
	if err := cmp.Or(ctx.Err(), s.refuseOutsideInstalls()); err != nil {
		return 0, err
	}
	charge := childSpec{Terminal: spec.Terminal}
	charge.Args, charge.Env, charge.Dir = s.command()
	self, err := u.keeperCommand(ctx, s, &charge)
	if err != nil {
		return 0, cmp.Or(ctx.Err(), error(unavailable("%w", err)))
	}
	if info, err := os.Stat(charge.Dir); err != nil || !info.IsDir() {
		return 0, unavailable("there is no working folder %s", spec.Dir)
	}
	if spec.Inspect != nil && s.workspace != nil && s.workspace.Access == Throwaway {
		defer spec.Inspect(s.workspace.at)
	}
	if s.workspace == nil || s.workspace.Access != ReadOnly {
		return keep(ctx, spec, self, charge)
	}
	before := fingerprintOf(s.workspace.at)
	status, err = keep(ctx, spec, self, charge)
	if written := before.differences(fingerprintOf(s.workspace.at)); len(written) > 0 {
		return 0, fault.New(
			fault.RoleViolatedReadOnly,
			"a role that may only read wrote %q (%d in all), so its answer and its writes are thrown away",
			written[:min(len(written), 3)],
			len(written),
		)
	}
	return status, err
}

// keeperCommand returns the command that starts our own binary where the keeper is to run.
func (u unmounted) keeperCommand(ctx context.Context, s *stage, child *childSpec) ([]string, error) {
	if u.confine != nil {
		return u.confine(ctx, s, child)
	}
	self, err := ownBinary()
	return []string{self}, err
}

// keep runs the program under a keeper, within its limits.
func keep(ctx context.Context, spec Spec, self []string, c childSpec) (int, error) {
	return withinLimits(ctx, spec, func(ctx context.Context, started func(int)) (int, error) {
		return serveKeeper(ctx, spec, self, c, started)
	})
}

// serveKeeper runs a keeper for the program, and serves both until they are gone.
func serveKeeper(ctx context.Context, spec Spec, self []string, c childSpec, started func(pid int)) (int, error) {
	var encoded, said bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(c); err != nil {
		return 0, err
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer ours.Close()
	defer theirs.Close()
	running, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	streams := newStreams(abort)
	if err := streams.open(spec); err != nil {
		streams.finish()
		return 0, err
	}

	alive, gone := context.WithCancel(context.WithoutCancel(ctx))
	defer gone()
	var servers sync.WaitGroup
	for _, port := range spec.Ports {
		if port.Listener != nil {
			servers.Go(func() { port.Serve(alive, port.Listener) })
			context.AfterFunc(alive, func() { port.Listener.Close() })
		}
	}
	defer context.AfterFunc(running, func() {
		_, _ = ours.Write([]byte{0}) // fails once the keeper is dead
		time.AfterFunc(strayTimeout, gone)
	})()
	err = proc.Run(alive, proc.Command{
		Args: append(self, keeperArgument), Dir: "/", Stdin: &encoded, Stdout: &said,
		Files: append([]*os.File{theirs}, streams.inner...),
		Attr:  func(attr *syscall.SysProcAttr) { attr.Setpgid, attr.Setsid = false, true },
		Started: func(pid int) {
			started(pid)
			if spec.Watch != nil {
				servers.Go(func() { spec.Watch(alive, hostServers{keeper: pid}) })
			}
		},
	})
	gone()
	servers.Wait()
	exit, exited := errors.AsType[*proc.ExitError](err)
	finished := said.String() == keeperFinished
	if !adoptsOrphans || !finished { // a stray may hold the output open
		for _, output := range streams.outputs {
			awake.AfterFunc(strayTimeout, func() { _ = output.SetReadDeadline(time.Now()) }) // fails if it has ended
		}
	}
	streams.finish()

	switch {
	case running.Err() != nil:
		return 0, cmp.Or(ctx.Err(), context.Cause(running))
	case c.Confined && !finished && exited && exit.Stderr != "":
		return 0, seatbeltRefusal(exit.Stderr)
	case c.Confined && !finished:
		return 0, fault.New(fault.SandboxUnavailable,
			"the process that ends a sandbox's programs was killed, so some of them may still be running").
			Then("end any that are left, and try again")
	case exited && exit.Stderr == "":
		return exit.Code, nil
	case err != nil:
		return 0, fmt.Errorf("the program's keeper: %w", err)
	}
	return 0, nil
}

// open joins spec's streams to pipes, or to a new pseudo-terminal of the host's.
func (s *streams) open(spec Spec) error {
	if !spec.Terminal {
		if err := s.pipe(spec); err != nil {
			return err
		}
		return s.begin()
	}
	size, err := terminalSize(spec)
	if err != nil {
		return err
	}
	outer, inner, err := pty.Open()
	if err != nil {
		return err
	}
	s.inner = []*os.File{inner, inner, inner}
	return errors.Join(pty.Setsize(inner, &pty.Winsize{Rows: size.Rows, Cols: size.Columns}), s.join(spec, outer))
}
