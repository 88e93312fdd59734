package app

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

const (
	// handoverPoll is how often handOver looks whether a run that need not wait has started.
	handoverPoll = 20 * time.Millisecond
	// handoverPatience is when it gives that up, and reports the run as queued.
	handoverPatience = 30 * time.Second
)

// Detached takes the place of a Progress in Resume, Revise, Decide and AnswerAgent.
// The request is recorded, and the work joins the queue in a process of its own.
var Detached Progress = unwatched{}

type unwatched struct{}

func (unwatched) Event(run.State, run.Event) {}
func (unwatched) Activity(string)            {}
func (unwatched) Asked(journal.Question)     {}

// Detach queues a proposed run in a process of its own. It returns once the run
// is at work, or is known to wait.
func (a *App) Detach(ctx context.Context, proposal Draft) (*report.Report, error) {
	if proposal.Terms.Team != "" {
		return a.Start(ctx, proposal, Detached)
	}
	if state := proposal.State(); state.Follows != "" {
		if _, err := a.predecessor(ctx, state); err != nil {
			return nil, err
		}
	}
	proposal.queued = true
	run, err := a.begin(ctx, proposal)
	if err != nil {
		return nil, err
	}
	defer run.Release() //nolint:errcheck // closing a lock file loses nothing
	return a.handOver(ctx, run)
}

// detachedOutput takes what a detached run prints, which quotes its logs and so is dropped if they are sealed.
func (a *App) detachedOutput(ctx context.Context, id string) (*os.File, error) {
	state, err := a.load(ctx, id)
	if err != nil {
		return nil, err
	}
	if state.Terms.Sealed {
		return os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	}
	return privatefs.Open(filepath.Join(a.engine.Dir(id), "detached.out"), os.O_WRONLY|os.O_APPEND)
}

// handOver gives a queued run to another landrail.
func (a *App) handOver(ctx context.Context, claimed *engine.Run) (*report.Report, error) {
	id := claimed.State().Run
	ctx = context.WithoutCancel(ctx) // the request is recorded, and the caller must learn of that
	err := claimed.HandOver(func(lock *os.File) error {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		log, err := a.detachedOutput(ctx, id)
		if err != nil {
			return err
		}
		defer log.Close()
		return proc.Detach([]string{self, TurnCommand, id}, a.env, a.dir, lock, log)
	})
	if err != nil {
		return a.giveUp(ctx, claimed, err)
	}
	for start := time.Now(); ; time.Sleep(handoverPoll) {
		report, err := a.Status(ctx, id)
		if err != nil || report.State != run.StatusQueued || report.Waits != nil ||
			time.Since(start) > handoverPatience {
			return report, err
		}
	}
}

// Stop ends the work on a run, in whichever process, and keeps its edits. A run
// that is not at work is only reported.
func (a *App) Stop(ctx context.Context, id string) (*report.Report, error) {
	state, err := a.load(ctx, id)
	if err != nil {
		return nil, err
	}
	if err := a.engine.Stop(ctx, state.Run); err != nil {
		return nil, err
	}
	report, err := a.change(ctx, state.Run, "stop", nil, func(h *held) error {
		if err := h.recall(ctx, Detached.Event); err != nil {
			return err
		}
		return h.Settle(ctx, h.performer)
	})
	return done(report), err
}

// done marks a request as met, although the run that it leaves has a fault of its own.
func done(report *report.Report) *report.Report {
	if report != nil && !report.Refused {
		report.OK = true
	}
	return report
}
