package main

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/landrail/landrail/bench/internal/rig"
	"github.com/landrail/landrail/internal/base/proc"
)

// mostAnswers bounds the questions that are answered for one run.
const mostAnswers = 3

// implementer removes the files that a commit changes, and unpacks those that the commit has.
// Asked for a fix, it does the same again.
const implementer = `#!/bin/sh
cat >/dev/null
[ "$LANDRAIL_ROLE" = probe ] && exec echo ready
set -e
echo '%s' | base64 -d | xargs -0 -r rm -rf --
echo '%s' | base64 -d | tar -xzmf - --no-same-owner
echo Done.
`

// A history replays the commits of one checkout. It works on a copy, which landrail sees at the checkout's
// own path, because editable installs point there.
type history struct {
	rig.Rig
	check string
}

type commit struct{ id, parent, subject string }

// open copies the checkout with its installed dependencies, and returns its last n commits, oldest first.
func (h *history) open(ctx context.Context, dir string, n int) (commits []commit, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	// The copy of a linked worktree would still move the original's HEAD.
	if info, err := os.Lstat(filepath.Join(dir, ".git")); err != nil || !info.IsDir() {
		return nil, errors.New("it has no .git folder; name the top folder of a clone")
	}
	h.Checkout, h.StandIn = proc.Resolved(dir), filepath.Join(h.Scratch, "copy")
	home := filepath.Join(h.Scratch, "home")
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	if h.Env.Get("HOME") == "" {
		h.Env = h.Env.With("HOME=" + home)
	}
	if err := proc.Run(ctx, proc.Command{Args: []string{"cp", "-a", h.Checkout, h.StandIn}, Env: h.Env}); err != nil {
		return nil, err
	}
	log, err := h.git(
		ctx,
		"log",
		"--first-parent",
		"--min-parents=1",
		"--reverse",
		"-n",
		strconv.Itoa(n),
		"--format=%H %s",
	)
	for line := range strings.Lines(log) {
		id, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		commits = append(commits, commit{id: id, parent: id + "^", subject: subject})
	}
	if err == nil && len(commits) == 0 {
		err = errors.New("it has no commit with a parent")
	}
	return commits, err
}

// git runs in the copy, whatever the repository's settings say of its work tree and its hooks.
func (h *history) git(ctx context.Context, args ...string) (string, error) {
	out, err := proc.Output(ctx, proc.Command{
		Args: slices.Concat([]string{"git", "--work-tree=.", "-c", "core.hooksPath=/dev/null"}, args),
		Dir:  h.StandIn,
		Env:  h.Env,
	})
	return string(out), err
}

// replay runs landrail on the commit's parent, with an implementer that makes the commit's change.
func (h *history) replay(ctx context.Context, c commit) row {
	start := time.Now()
	r := row{repository: filepath.Base(h.Checkout), commit: c}
	if r.err = h.prepare(ctx, c); r.err == nil {
		r.answer, r.err = h.run(ctx, c)
	}
	r.took = time.Since(start)
	return r
}

func (h *history) prepare(ctx context.Context, c commit) error {
	changed := func(filter string) (string, error) {
		return h.git(
			ctx,
			"diff-tree",
			"-r", "-z",
			"--name-only",
			"--ignore-submodules",
			"--diff-filter="+filter,
			c.parent,
			c.id,
		)
	}
	removed, err := changed("DMT")
	if err != nil {
		return err
	}
	written, err := changed("AMT")
	if err != nil {
		return err
	}
	if _, err := h.git(ctx, "checkout", "-qfB", "replay", c.id); err != nil {
		return err
	}
	archive, err := proc.Output(ctx, proc.Command{
		Args:  []string{"tar", "-czf", "-", "--null", "-T", "-"},
		Dir:   h.StandIn,
		Env:   h.Env,
		Stdin: strings.NewReader(written),
	})
	if err != nil {
		return err
	}
	if _, err := h.git(ctx, "checkout", "-qfB", "replay", c.parent); err != nil {
		return err
	}
	encode := base64.StdEncoding.EncodeToString
	return h.ConfigureAgents(ctx, fmt.Sprintf(implementer, encode([]byte(removed)), encode(archive)), c.id)
}

// run starts the commit's run, and answers each question that landrail allow can answer.
func (h *history) run(ctx context.Context, c commit) (a answer, err error) {
	args := []string{"run", "--no-plan", "Replay: " + c.subject}
	if h.check != "" {
		args = append(args, "--check", h.check)
	}
	err = h.Landrail(ctx, &a, args...)
	for asked := 0; err == nil && a.Code == "check_environment" && asked < mostAnswers; asked++ {
		var allowed answer
		if err = h.Landrail(ctx, &allowed, "allow", a.ID, "--yes"); allowed.State == "" {
			break // There was nothing to allow, so the run stays as it is.
		}
		a = allowed
	}
	return a, err
}
