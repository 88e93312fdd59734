package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/testenv/temporaltest"
)

const (
	teamRuns     = 9
	teamPatience = 10 * time.Minute
)

// sleepers are agents that take three seconds over a call, and no processor time.
const sleepers = `agents:
  impl: {adapter: command, vendor: one, command: [/bin/sh, -c, 'if [ $LANDRAIL_ROLE != probe ]; then sleep 3; ` + edit + `; fi; echo ready']}
  rev: {adapter: command, vendor: two, command: [/bin/sh, -c, 'if [ $LANDRAIL_ROLE = probe ]; then echo ready; else sleep 3; echo "{\"verdict\": \"pass\", \"summary\": \"fine\", \"findings\": []}"; fi']}
roles: {implementer: [impl], reviewer: [rev]}
engine: temporal
temporal: {address: '%[1]s', task_queue: %[2]s}
team: {remote: %[3]s/remote.git, allowed_signers: %[3]s/allowed_signers, worker: {concurrency: 1}}
`

// threeWorkers measures the time that three workers take over a batch of runs, against one.
func threeWorkers(l *lab) (float64, string, error) {
	tools := os.Getenv("LANDRAIL_TEST_TOOLS")
	if tools == "" {
		return 0, "", errors.New("it needs Temporal: run .ci/install-tools DIR, and set LANDRAIL_TEST_TOOLS to DIR")
	}
	r, err := l.repository(100)
	if err != nil {
		return 0, "", err
	}
	dir, err := os.MkdirTemp(l.scratch, "temporal-")
	if err != nil {
		return 0, "", err
	}
	server, err := temporaltest.Launch(filepath.Join(tools, "conda", "bin", "temporal"), dir)
	if err != nil {
		return 0, "", err
	}
	defer server.Kill()
	return ratio(0, 3,
		func() (time.Duration, error) { return l.batch(r, server.Address, 3) },
		func() (time.Duration, error) { return l.batch(r, server.Address, 1) })
}

// batch times a new team from the start of its workers until the person sees every run ready.
func (l *lab) batch(r *repository, server string, workers int) (time.Duration, error) {
	homes, err := l.newTeam(server, 1+workers)
	if err != nil {
		return 0, err
	}
	var working sync.WaitGroup
	defer working.Wait()
	ctx, cancel := context.WithTimeout(l.ctx, teamPatience)
	defer cancel()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	for _, h := range homes[1:] {
		working.Go(func() {
			err := proc.Run(
				ctx,
				proc.Command{
					Args: []string{l.landrail, "worker"},
					Dir:  h.dir,
					Env:  l.env.With("LANDRAIL_HOME=" + h.dir),
				},
			)
			fail(errors.Join(errors.New("a worker ended"), err))
		})
	}
	return timed(func() error {
		for range teamRuns {
			if _, _, err := homes[0].command(
				r.dir,
				"run",
				"--detach",
				"--check",
				trivialCheck,
				"Add a line",
			); err != nil {
				return err
			}
		}
		return homes[0].awaitReady(ctx, r)
	})
}

// newTeam returns homes that share a remote and a task queue, each with its own key.
func (l *lab) newTeam(server string, size int) (homes []*home, err error) {
	dir, err := os.MkdirTemp(l.scratch, "team-")
	if err != nil {
		return nil, err
	}
	var allowed []byte
	for i := range size {
		h, err := l.homeWith(fmt.Appendf(nil, sleepers, server, filepath.Base(dir), dir))
		if err != nil {
			return nil, err
		}
		signer, err := sign.Open(l.ctx, l.env, h.dir, config.Signing{})
		if err != nil {
			return nil, err
		}
		homes, allowed = append(homes, h), fmt.Appendf(allowed, "member-%d %s\n", i, signer.PublicKey())
	}
	return homes, errors.Join(privatefs.WriteFile(filepath.Join(dir, "allowed_signers"), allowed),
		(&repository{lab: l, dir: dir}).git("init", "--bare", "remote.git"))
}

func (h *home) awaitReady(ctx context.Context, r *repository) error {
	for {
		out, _, err := h.command(r.dir, "list", "--json")
		if err != nil {
			return err
		}
		count := func(status string) int { return len(gjson.GetBytes(out, `runs.#(state=="`+status+`")#`).Array()) }
		switch ready := count("ready"); {
		case ready == teamRuns:
			return nil
		case ready+count("running") != teamRuns:
			return fmt.Errorf("a run did not end ready: %.2000s", out)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(500 * time.Millisecond):
		}
	}
}
