package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/base/proc"
)

const (
	queuedRuns = 10
	// queueSuite is quick until the branch has the file slow, so that making the runs does not take minutes.
	queueSuite = "test ! -e slow || sleep 10"
)

// landTen measures one command that lands ten independent runs on a branch that has moved.
func landTen(l *lab) (float64, string, error) {
	h, err := l.newHome(`echo new >"$(mktemp added-XXXXXXXX)"`)
	if err != nil {
		return 0, "", err
	}
	var r *repository
	made := 0
	land := func() (time.Duration, error) {
		made++
		r = &repository{lab: l, dir: filepath.Join(l.scratch, "land-ten-"+strconv.Itoa(made))}
		if err := h.acceptTen(r); err != nil {
			return 0, err
		}
		out, took, err := h.command(r.dir, "land", "--all", "--commit", "--rebase", "--json")
		if err == nil && gjson.GetBytes(out, `runs.#(state=="landed")#|#`).Int() != queuedRuns {
			err = fmt.Errorf("not every run landed: %.4000s", out)
		}
		return took, err
	}
	slow := filepath.Join(l.scratch, "land-ten-shell")
	if err := errors.Join(os.Mkdir(slow, 0o700), os.WriteFile(filepath.Join(slow, "slow"), nil, 0o644)); err != nil {
		return 0, "", err
	}
	suite := proc.Command{Args: []string{"/bin/sh", "-c", queueSuite}, Dir: slow, Env: l.env}
	return ratio(0, 1, land,
		func() (time.Duration, error) { return timed(func() error { return proc.Run(l.ctx, suite) }) })
}

// acceptTen makes the repository with its accepted runs, and then commits the file that makes the suite slow.
func (h *home) acceptTen(r *repository) error {
	commit := func(name string) error {
		return errors.Join(os.WriteFile(filepath.Join(r.dir, name), []byte("text\n"), 0o644),
			r.git("add", "--all"), r.git("commit", "--message=Add "+name))
	}
	err := errors.Join(os.Mkdir(r.dir, 0o700), r.git("init", "--initial-branch=main"),
		r.git("config", "user.name", "Bench"), r.git("config", "user.email", "bench@localhost"), commit("start"))
	if err != nil {
		return err
	}
	accept := []string{"accept"}
	for range queuedRuns {
		out, _, err := h.command(r.dir, "run", "--json", "--check", queueSuite, "Add a file")
		if err != nil {
			return err
		}
		accept = append(accept, gjson.GetBytes(out, "id").String())
	}
	if _, _, err := h.command(r.dir, accept...); err != nil {
		return err
	}
	return commit("slow")
}
