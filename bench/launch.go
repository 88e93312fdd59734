package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

// launch measures /bin/true in a sandbox with a writable repository and the
// proxy, against bwrap with the same namespaces and no proxy or seccomp filter.
func launch(l *lab) (float64, string, error) {
	r, err := l.repository(small)
	if err != nil {
		return 0, "", err
	}
	backend, err := sandbox.Select("native", l.env)
	if err != nil {
		return 0, "", err
	}
	ours := func() error {
		gateway, err := egress.New(egress.Config{Host: l.env})
		if err != nil {
			return err
		}
		status, err := backend.Run(l.ctx, sandbox.Spec{
			Args:  []string{"/bin/true"},
			Dir:   r.dir,
			Env:   l.env.With(gateway.Env()...),
			Ports: gateway.Ports(),
			Mounts: []sandbox.Mount{
				{Source: r.dir, Access: sandbox.Writable},
			},
			Scratch: filepath.Join(l.scratch, "sandboxes"),
		})
		if err == nil && status != 0 {
			err = fmt.Errorf("/bin/true ended with status %d", status)
		}
		return err
	}
	return ratio(3, 71, func() (time.Duration, error) {
		defer time.Sleep(5 * time.Millisecond) // or the freeing of our folders' blocks would slow bwrap
		return timed(ours)
	}, l.plainBwrap(r))
}

// plainBwrap runs /bin/true with the repository writable.
func (l *lab) plainBwrap(r *repository) trial {
	bwrap := append(
		strings.Fields(`bwrap --unshare-all --die-with-parent --new-session --proc /proc --dev /dev --tmpfs /tmp
		--ro-bind /usr /usr --ro-bind /bin /bin --ro-bind /lib /lib --ro-bind-try /lib64 /lib64 --ro-bind /etc /etc`),
		"--bind",
		r.dir,
		r.dir,
		"--chdir",
		r.dir,
		"/bin/true",
	)
	return func() (time.Duration, error) {
		return timed(func() error { return proc.Run(l.ctx, proc.Command{Args: bwrap, Env: l.env}) })
	}
}
