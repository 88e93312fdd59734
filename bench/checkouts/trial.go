package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
)

// A trial measures one checkout.
type trial struct {
	*checkout
	options options
	scratch string // holds the logs, the state folder and the agents
}

// measure tries the checkout in the shell and, if its tests pass there, in landrail.
func (t *trial) measure(ctx context.Context) row {
	start := time.Now()
	r := row{name: t.name}
	r.err = t.fill(ctx, &r)
	r.took = time.Since(start)
	return r
}

func (t *trial) fill(ctx context.Context, r *row) error {
	if err := os.MkdirAll(filepath.Join(t.scratch, "home"), 0o700); err != nil {
		return err
	}
	if t.env.Get("HOME") == "" {
		t.env = t.env.With("HOME=" + filepath.Join(t.scratch, "home"))
	}
	before, err := t.gitStatus(ctx)
	if err != nil {
		return err
	}
	if r.shellPasses, err = t.tryInShell(ctx); err != nil || !r.shellPasses || t.options.shellOnly {
		return err
	}
	if err := t.configureAgents(ctx); err != nil {
		return err
	}
	if r.harmless, err = t.run(ctx, harmlessGoal); err != nil {
		return err
	}
	// Where the harmless change fails too, a failure of the broken one would prove nothing.
	if r.harmless.State == "ready" {
		if r.broken, err = t.run(ctx, brokenGoal); err != nil {
			return err
		}
	}
	after, err := t.gitStatus(ctx)
	if err == nil && after != before {
		err = fmt.Errorf("the checkout changed during the measurement: %s", after)
	}
	return err
}

// gitStatus describes the checkout's commit and its uncommitted files.
func (t *trial) gitStatus(ctx context.Context) (string, error) {
	out, err := proc.Output(ctx, proc.Command{
		Args: []string{"git", "--no-optional-locks", "status", "--porcelain=v2", "--branch"},
		Dir:  t.dir,
		Env:  t.env,
	})
	return string(out), err
}

// offline runs a command in the checkout, in namespaces that have only a loopback and mounts of their own.
// The shell script prepare runs there first, with the right to mount. It can use $scratch, $checkout and $file.
// offline reports whether the command exited with 0. A failure to get as far as the command is an error.
func (t *trial) offline(ctx context.Context, prepare string, c proc.Command) (succeeded bool, err error) {
	started := filepath.Join(t.scratch, "started")
	if err := os.RemoveAll(started); err != nil {
		return false, err
	}
	unshare := []string{"unshare", "--net", "--mount"}
	if os.Getuid() != 0 {
		// The command gets the user's own identity back, since tests behave differently as root.
		unshare = append(unshare, "--map-root-user")
		user, group := fmt.Sprint("--map-user=", os.Getuid()), fmt.Sprint("--map-group=", os.Getgid())
		c.Args = append([]string{"unshare", user, group}, c.Args...)
	}
	script := `set -e; scratch=$1 checkout=$2 file=$3; shift 3
(PATH=$PATH:/usr/sbin:/sbin; ip link set lo up; ` + prepare + `)
cd "$checkout"; : >"$scratch/started"; exec "$@"`
	c.Args = slices.Concat(unshare, []string{"/bin/sh", "-c", script, "sh", t.scratch, t.dir, t.File}, c.Args)
	limited, cancel := context.WithTimeout(ctx, t.options.limit)
	defer cancel()
	err = proc.Run(limited, c)
	if errors.Is(err, context.DeadlineExceeded) {
		return false, fmt.Errorf("it took more than %v", t.options.limit)
	}
	if _, missing := os.Stat(started); proc.ExitCode(err) > 0 && missing == nil {
		return false, nil
	}
	return err == nil, err
}
