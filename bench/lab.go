package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/base/proc"
)

// A lab is a landrail, by default freshly built, and a folder to try it in.
type lab struct {
	ctx      context.Context
	dir      string // holds the repositories
	scratch  string // holds all else
	landrail string
	env      proc.Env
	homes    map[int]*home    // by number of stored runs
	pools    map[int]*home    // by number of files
	large    map[[2]int]*home // by numbers of stored and of waiting runs
}

func newLab(ctx context.Context, dir, binary string) (l *lab, err error) {
	l = &lab{ctx: ctx, homes: map[int]*home{}, pools: map[int]*home{}, large: map[[2]int]*home{}}
	l.dir, err = filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return nil, err
	}
	l.scratch, err = os.MkdirTemp(l.dir, "scratch-")
	if err != nil {
		return nil, err
	}
	user := filepath.Join(l.scratch, "user")
	l.landrail = filepath.Join(l.scratch, "landrail")
	l.env = proc.Env{"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=" + user, "GIT_CONFIG_NOSYSTEM=1"}
	if binary != "" {
		l.landrail, err = filepath.Abs(binary)
		return l, errors.Join(err, os.Mkdir(user, 0o700))
	}
	return l, errors.Join(os.Mkdir(user, 0o700), proc.Run(ctx, proc.Command{
		Args: []string{"go", "build", "-o", l.landrail, "github.com/landrail/landrail/cmd/landrail"},
		Env:  proc.Env(os.Environ()).With("CGO_ENABLED=0"),
	}))
}

// A home is one state folder of landrail's, with two vetted agents.
type home struct {
	lab       *lab
	dir       string
	trees     map[string]bool // the candidates so far
	firstPeak float64         // the memory of the run that filled the pool
	// started, if set, is told each landrail's process id.
	started func(pid int)
}

// edit differs every time, so that no run finds its candidate already checked out.
const edit = "cat /proc/sys/kernel/random/uuid >>" + editedFile

const agents = `agents:
  impl: {adapter: command, vendor: one, command: [/bin/sh, -c, 'if [ $LANDRAIL_ROLE != probe ]; then %s; fi; echo ready']}
  rev: {adapter: command, vendor: two, command: [/bin/sh, -c, 'if [ $LANDRAIL_ROLE = probe ]; then echo ready; else echo "{\"verdict\": \"pass\", \"summary\": \"fine\", \"findings\": []}"; fi']}
roles: {implementer: [impl], reviewer: [rev]}
`

// newHome returns a home whose implementer runs a shell command.
func (l *lab) newHome(implementer string) (*home, error) {
	return l.homeWith(fmt.Appendf(nil, agents, implementer))
}

func (l *lab) homeWith(settings []byte) (h *home, err error) {
	h = &home{lab: l, trees: map[string]bool{}}
	h.dir, err = os.MkdirTemp(l.scratch, "home-")
	if err != nil {
		return nil, err
	}
	err = os.WriteFile(filepath.Join(h.dir, "config.yaml"), settings, 0o600)
	for _, name := range []string{"impl", "rev"} {
		if err == nil {
			_, _, err = h.command(l.env.Get("HOME"), "agents", "vet", name, "--yes")
		}
	}
	return h, err
}

// command times one whole landrail process.
func (h *home) command(dir string, args ...string) (stdout []byte, took time.Duration, err error) {
	var out bytes.Buffer
	took, err = timed(func() error {
		return proc.Run(h.lab.ctx, proc.Command{
			Args: append([]string{h.lab.landrail}, args...), Dir: dir,
			Env: h.lab.env.With("LANDRAIL_HOME=" + h.dir), Stdout: &out, Started: h.started,
		})
	})
	if err != nil {
		err = fmt.Errorf("%w\n%.2000s", err, out.Bytes())
	}
	return out.Bytes(), took, err
}

// trivialCheck prints the file that the implementer edits.
const trivialCheck = "cat " + editedFile

// run times a run, and makes sure that it ended with a new candidate that passed its check and review.
func (h *home) run(r *repository, check string) (time.Duration, error) {
	out, took, err := h.command(r.dir, "run", "--json", "--check", check, "Add a line")
	if err != nil {
		return 0, err
	}
	report := gjson.ParseBytes(out)
	tree := report.Get("candidate.tree").Str
	if report.Get("state").Str != "ready" || report.Get("checks.0.result").Str != "passed" || tree == "" ||
		h.trees[tree] {
		return 0, fmt.Errorf("the run did not make and check a new candidate: %.2000s", out)
	}
	h.trees[tree] = true
	return took, nil
}
