package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox/launcher"
)

// bubblewrap has the system's bwrap make the namespaces and the root, for a
// machine that allows those to no other program. Our launcher is still PID 1.
type bubblewrap struct {
	path     string
	overlays func() bool
}

func newBubblewrap(host proc.Env) (Backend, error) {
	path, err := host.LookPath("bwrap")
	if err != nil {
		return nil, fault.New(fault.SandboxUnavailable, "the bwrap sandbox needs bubblewrap, which is not on PATH").
			Then("install the package bubblewrap, or set `sandbox: auto` in your config.yaml")
	}
	return bubblewrap{path: path, overlays: sync.OnceValue(func() bool {
		ctx, cancel := awake.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		help, _ := proc.Output(ctx, proc.Command{Args: []string{path, "--help"}}) // a broken one fails again, in Run
		return bytes.Contains(help, []byte("--overlay-src"))
	})}, nil
}

func (bubblewrap) Name() string { return "bwrap" }

func (b bubblewrap) Run(ctx context.Context, spec Spec) (int, error) { return run(ctx, spec, b) }

func (b bubblewrap) hasOverlays() bool { return b.overlays() }

func (b bubblewrap) command(plan *launcher.Plan, root *pendingRoot) (proc.Command, error) {
	steps, err := root.wait()
	if err != nil {
		return proc.Command{}, err
	}
	mounts, err := mountOptions(steps, root.disk)
	if err != nil {
		return proc.Command{}, unavailable("%w", err)
	}
	plan.Wrapped = true
	args := []string{
		b.path,
		"--unshare-pid",
		"--unshare-ipc",
		"--unshare-uts",
		"--as-pid-1",
		"--die-with-parent",
		"--cap-drop",
		"ALL",
	}
	if !plan.HostNetwork {
		args = append(args, "--unshare-net")
	}
	if !plan.HostFiles {
		args = append(args, "--hostname", launcher.Hostname)
	}
	mapIDs := func(*syscall.SysProcAttr) {}
	if plan.StaysRoot() { // bwrap maps only one id, so it starts in a user namespace of ours
		if mapIDs, err = asHostRoot(); err != nil {
			return proc.Command{}, unavailable("%w", err)
		}
		for _, name := range launcher.RootsPowers {
			args = append(args, "--cap-add", name)
		}
	} else {
		uid, gid := insideIDs()
		args = append(args, "--unshare-user", "--uid", strconv.Itoa(uid), "--gid", strconv.Itoa(gid))
	}
	if plan.HostRoot { // for the launcher to take away what root owns
		args = append(args, "--cap-add", "CAP_SYS_ADMIN", "--cap-add", "CAP_SYS_RESOURCE", "--cap-add", "CAP_SETPCAP")
	}
	// By descriptor, so that the binary need not show inside, nor still be on disk.
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		return proc.Command{}, unavailable("%w", err)
	}
	return proc.Command{
		Args: append(
			append(args, mounts...),
			"--",
			fmt.Sprintf("/proc/self/fd/%d", launcher.BinaryFD),
			launcher.Argument,
		),
		Dir:   "/",
		Files: []*os.File{self},
		Attr: func(attr *syscall.SysProcAttr) {
			attr.Setpgid, attr.Setsid = false, true
			mapIDs(attr)
		},
	}, nil
}

// runWrapped spares bwrap the signals that end a command. It would die at
// once, with no grace for the program and no wait for the sandbox's end.
func runWrapped(ctx context.Context, command proc.Command, control *net.UnixConn) error {
	const grace, killAfter = time.Second, 10 * time.Second
	running, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer kill()
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(grace, func() { _ = control.CloseWrite() }) // fails once the launcher is dead
		time.AfterFunc(killAfter, kill)
	})()
	return proc.Run(running, command)
}

// bwrapDenials are parts of what bwrap says when the system gives it no
// namespaces, or no privileges in them.
var bwrapDenials = []string{"namespace", "uid map", "loopback:", "make / slave", "mount proc"}

func (bubblewrap) explain(err error) error {
	exit, exited := errors.AsType[*proc.ExitError](err)
	if !exited {
		return unavailable("%w", err)
	}
	for _, denial := range bwrapDenials {
		if exit.Code != launcher.ExitFailed && strings.Contains(exit.Stderr, denial) {
			return denied(os.DirFS("/"), exit.Stderr)
		}
	}
	if exit.Stderr == "" {
		return unavailable("%w", err)
	}
	return unavailable("%s", exit.Stderr)
}
