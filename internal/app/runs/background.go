package runs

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
)

const (
	// handoverPoll is how often handOver looks whether a run that need not wait has started.
	handoverPoll = 20 * time.Millisecond
	// handoverTimeout is when it gives that up, and reports the run as queued.
	handoverTimeout = 30 * time.Second
)

// detachedOutput takes what a detached run prints, which quotes its logs and so is dropped if they are sealed.
func (svc *Service) detachedOutput(ctx context.Context, id string) (*os.File, error) {
	state, err := svc.History.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	if state.Terms.Sealed {
		return os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	}
	return privatefs.Open(filepath.Join(svc.Engine().Dir(id), "detached.out"), os.O_WRONLY|os.O_APPEND)
}

// handOver gives a queued run to the keeper if it must wait, and otherwise to a process of its own.
func (svc *Service) handOver(ctx context.Context, claimed *engine.Run) (*report.Report, error) {
	id := claimed.State().Run
	ctx = context.WithoutCancel(ctx) // the request is recorded, and the caller must learn of that
	err := claimed.HandOver(func(lock *os.File) error {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		if svc.leaveWithKeeper(ctx, claimed.State(), self, lock) {
			return nil
		}
		log, err := svc.detachedOutput(ctx, id)
		if err != nil {
			return err
		}
		defer log.Close()
		return proc.Detach([]string{self, TurnCommand, id}, svc.Env(), svc.Dir(), lock, log)
	})
	if err != nil {
		return svc.giveUp(ctx, claimed, err)
	}
	for start := time.Now(); ; time.Sleep(handoverPoll) {
		report, err := svc.History.Status(ctx, id)
		if err != nil || report.State != run.StatusQueued || report.Waits != nil ||
			time.Since(start) > handoverTimeout {
			return report, err
		}
	}
}

// Stop ends the work on a run, in whichever process, and keeps its edits. A run
// that is not at work is only reported.
func (svc *Service) Stop(ctx context.Context, id string) (*report.Report, error) {
	state, err := svc.History.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	if err := svc.Engine().Stop(ctx, state.Run); err != nil {
		return nil, err
	}
	report, err := svc.Change(ctx, state.Run, Change{Name: "stop", interrupts: true}, func(h *Held) error {
		if err := h.executor.Stop(ctx, h.job()); err != nil {
			return err
		}
		return h.settle(ctx)
	})
	return done(report), err
}
