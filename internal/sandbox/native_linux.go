package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox/launcher"
)

// native confines with Linux namespaces, by running our own binary as the launcher.
type native struct{}

func newNative() (Backend, error) { return native{}, nil }

func (native) Name() string { return "native" }

func (n native) Run(ctx context.Context, spec Spec) (int, error) { return run(ctx, spec, n) }

func (native) hasOverlays() bool { return true }

func (native) command(plan *launcher.Plan, _ *pendingRoot) (proc.Command, error) {
	attr, err := inNamespaces(plan)
	if err != nil {
		return proc.Command{}, unavailable("%w", err)
	}
	return proc.Command{Args: []string{"/proc/self/exe", launcher.Argument}, Env: launcherEnv, Attr: attr}, nil
}

func (native) explain(err error) error { return explain(err) }

// launcherEnv spares the launcher's runtime the threads that it would start and wake for nothing.
var launcherEnv = proc.Env{"GOMAXPROCS=1"}

// A starter gets the launcher into new namespaces.
type starter interface {
	hasOverlays() bool
	// command completes plan, and returns what starts its launcher.
	command(plan *launcher.Plan, root *pendingRoot) (proc.Command, error)
	// explain turns the end of a command that built no sandbox into a refusal.
	explain(err error) error
}

// Copies reports whether b makes private copies under scratch, for want of overlays.
func Copies(b Backend, scratch string) bool {
	b = plain(b)
	if a, ok := b.(*auto); ok {
		b = a.current()
	}
	s, ok := b.(starter)
	return ok && (!s.hasOverlays() || !holdsUppers(scratch))
}

func run(ctx context.Context, spec Spec, start starter) (status int, err error) {
	if len(spec.Args) == 0 {
		return 0, unavailable("no program to run")
	}
	if spec.HostNetwork && len(spec.Ports) > 0 {
		return 0, unavailable("a sandbox on the host's network has no ports of its own")
	}
	plan := launcher.Plan{
		Args: spec.Args, Env: spec.Env, Dir: cmp.Or(spec.Dir, "/"), HostRoot: os.Geteuid() == 0,
		HostFiles: spec.HostFiles, HostNetwork: spec.HostNetwork, Secrets: spec.Secrets,
	}
	removable := findRemovables(spec.Mounts)
	plan.ReportRemovals, spec.Ports = len(removable) > 0, withNames(spec)
	for _, port := range spec.Ports {
		if port.Number < 1 || port.Number > math.MaxUint16 {
			return 0, unavailable("%d is not a port", port.Number)
		}
		plan.Ports = append(plan.Ports, port.Number)
	}
	if spec.Terminal {
		plan.Terminal, err = terminalSize(spec)
		if err != nil {
			return 0, err
		}
	}
	var sockets []string
	plan.Sockets, sockets = limitSockets(spec)
	spec.Hide = slices.Concat(spec.Hide, sockets)
	root := beginLayout(ctx, spec, start.hasOverlays())
	defer func() { err = also(err, errors.Join(root.remove(), removable.reset())) }()
	command, err := start.command(&plan, root)
	if err == nil {
		for _, file := range command.Files {
			defer file.Close()
		}
		command.Stdin = &planReader{plan: plan, root: root}
		status, err = withinLimits(ctx, spec, func(ctx context.Context, started func(int)) (int, error) {
			command.Started = started
			return launch(ctx, spec, plan, command, removable, start.explain)
		})
	}
	steps, failure := root.wait()
	if failure != nil {
		return 0, failure
	}
	inspectWrites(spec, steps)
	return status, err
}

// inspectWrites shows spec.Inspect the overlay's upper folder, or the private copy that stands in for it.
func inspectWrites(spec Spec, steps []launcher.Step) {
	for _, step := range steps {
		switch {
		case spec.Inspect == nil || step.Target != spec.Dir:
		case step.Kind == launcher.Overlay:
			spec.Inspect(step.Upper)
		case step.Kind == launcher.Temporary:
			spec.Inspect(step.Source)
		}
	}
}

// launch runs the launcher, and serves the sandbox until it is gone.
func launch(
	ctx context.Context,
	spec Spec,
	plan launcher.Plan,
	command proc.Command,
	removable removables,
	explain func(error) error,
) (status int, err error) {
	// If we cannot serve the sandbox, the program is stopped and that is the error.
	running, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	ours, theirs, err := socketPair()
	if err != nil {
		return 0, err
	}
	defer ours.Close()
	defer theirs.Close()
	streams := newStreams(abort)
	if !spec.Terminal {
		if err := streams.pipe(spec); err != nil {
			streams.finish()
			return 0, err
		}
	}

	alive, gone := context.WithCancel(context.WithoutCancel(ctx))
	var servers sync.WaitGroup
	var built bool
	servers.Go(func() {
		if plan.Wrapped && !plan.HostNetwork {
			if err := wireNetwork(ours, plan.Ports); err != nil {
				abort(err)
			}
		}
		var handed []*os.File
		if handed, built = receive(ours, len(spec.Ports)+2); built {
			if last := len(handed) - 1; last > len(spec.Ports) || last == len(spec.Ports) && !spec.Terminal {
				servers.Go(func() { removable.serve(alive, handed[last]) })
			}
			if err := serve(alive, &servers, spec, streams, handed, &loopback{control: ours}); err != nil {
				abort(err)
			}
		}
	})
	defer context.AfterFunc(running, func() { _, _ = ours.Write([]byte{0}) })() // fails once the launcher is dead
	inherited := make([]*os.File, 4)                                            // a terminal's launcher gets no streams
	copy(inherited, append([]*os.File{theirs}, streams.inner...))
	command.Files = append(inherited, command.Files...)
	if plan.Wrapped {
		err = runWrapped(running, command, ours)
	} else {
		err = proc.Run(running, command)
	}
	theirs.Close()
	gone()
	servers.Wait()
	streams.finish()

	exit, exited := errors.AsType[*proc.ExitError](err)
	switch {
	case ctx.Err() != nil: // even after status 0, which may be how the program took SIGTERM
		return 0, ctx.Err()
	case running.Err() != nil:
		return 0, context.Cause(running)
	case !built:
		return 0, explain(err)
	case exited && exit.Stderr == "":
		return exit.Code, nil
	case err != nil:
		return 0, fmt.Errorf("the sandbox's launcher: %w", err)
	}
	return 0, nil
}

// inNamespaces has the launcher map its own ids where it can. Were Go to map them, it would have to
// fork, at a cost that grows with our memory; with nothing to wait for, the child can borrow it until exec.
func inNamespaces(plan *launcher.Plan) (_ func(*syscall.SysProcAttr), err error) {
	mapIDs := func(attr *syscall.SysProcAttr) { attr.Cloneflags |= unix.CLONE_VFORK | unix.CLONE_VM }
	if plan.StaysRoot() {
		mapIDs, err = asHostRoot()
	} else {
		uid, gid := insideIDs()
		plan.IDs = &launcher.IDs{User: uid, HostUser: os.Geteuid(), Group: gid, HostGroup: os.Getegid()}
	}
	return func(attr *syscall.SysProcAttr) {
		*attr = syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS,
			AmbientCaps: launcher.Capabilities,
			Setsid:      true,
			Pdeathsig:   syscall.SIGKILL,
		}
		if !plan.HostNetwork {
			attr.Cloneflags |= unix.CLONE_NEWNET
		}
		mapIDs(attr)
	}, err
}

func socketPair() (*net.UnixConn, *os.File, error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	ours, theirs := os.NewFile(uintptr(fds[0]), "control"), os.NewFile(uintptr(fds[1]), "control")
	defer ours.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		theirs.Close()
		return nil, nil, err
	}
	return conn.(*net.UnixConn), theirs, nil
}

// receive waits for the launcher to say that the sandbox is built, and returns
// the descriptors that arrived with that word.
func receive(control *net.UnixConn, limit int) (handed []*os.File, built bool) {
	rights := make([]byte, unix.CmsgSpace(4*limit))
	n, length, _, _, err := control.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil || n == 0 {
		return nil, false
	}
	// serve notices any descriptor that is lost here.
	messages, _ := unix.ParseSocketControlMessage(rights[:length])
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message)
		for _, fd := range fds {
			handed = append(handed, os.NewFile(uintptr(fd), "sandbox"))
		}
	}
	return handed, true
}

// serve takes over the listeners and the pseudo-terminal that were handed out.
func serve(
	alive context.Context,
	servers *sync.WaitGroup,
	spec Spec,
	streams *streams,
	handed []*os.File,
	inside *loopback,
) error {
	if len(handed) < len(spec.Ports) || spec.Terminal && len(handed) == len(spec.Ports) {
		return errors.New("take the sandbox's descriptors: too many open files")
	}
	for i, port := range spec.Ports {
		listener, err := net.FileListener(handed[i])
		handed[i].Close()
		if err != nil {
			return fmt.Errorf("serve port %d: %w", port.Number, err)
		}
		servers.Go(func() { port.Serve(alive, portListener{Listener: listener, loopback: inside}) })
		servers.Go(func() {
			<-alive.Done()
			listener.Close()
		})
	}
	if spec.Watch != nil {
		servers.Go(func() { spec.Watch(alive, innerServers{loopback: inside, ours: spec.Ports}) })
	}
	if spec.Terminal {
		return streams.join(spec, handed[len(spec.Ports)])
	}
	return streams.begin()
}
