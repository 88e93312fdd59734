package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/landrail/landrail/bench/internal/rig"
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

// rig returns what runs the trial's commands.
func (t *trial) rig() rig.Rig {
	return rig.Rig{Program: t.options.landrail, Checkout: t.dir, Scratch: t.scratch, Env: t.env, Limit: t.options.limit}
}
