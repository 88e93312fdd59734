package runs

import (
	"context"
	"errors"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// A Change describes a person's request on a run.
type Change struct {
	// Name is what the journal calls the request if it is refused.
	Name string
	Options

	// joins lets the request through while the executor's own workers have the run.
	joins bool
	// interrupts does so too, and does not first read what they have done.
	interrupts bool
	// givesUpLanding first forgets a landing that began and changed nothing.
	givesUpLanding bool
	// unattended halts the run with an error, since no one would see a refusal.
	unattended bool
}

// Change claims a run and does a person's request on it. A refusal is recorded, and comes back in the report.
func (svc *Service) Change(
	ctx context.Context,
	id string,
	change Change,
	do func(*Held) error,
) (*report.Report, error) {
	id, err := svc.History.RunID(ctx, id)
	if err != nil {
		return nil, err
	}
	claimed, err := svc.Engine().Claim(ctx, id)
	if err != nil {
		return nil, err
	}
	return svc.work(ctx, claimed, change, do)
}

// work does a request on a claimed run, and lets the run go.
func (svc *Service) work(
	ctx context.Context,
	claimed *engine.Run,
	change Change,
	do func(*Held) error,
) (*report.Report, error) {
	defer claimed.Release() //nolint:errcheck // closing a lock file loses nothing
	h, err := svc.hold(ctx, claimed, change.Options)
	if err == nil {
		if err = h.prepare(ctx, change); err == nil {
			err = do(h)
		}
		err = errors.Join(err, h.Performer.Close())
	}
	switch status := claimed.State().Status; {
	case err == nil && h.queued && status == run.StatusQueued:
		return svc.handOver(ctx, claimed)
	case err == nil:
		_ = claimed.Release() // closing a lock file loses nothing
		return svc.tendStack(ctx, claimed.State(), change)
	case change.unattended && status.AtWork():
		return svc.giveUp(ctx, claimed, err)
	}
	return svc.refuse(ctx, claimed, change.Name, err)
}

// prepare brings the run up to date for a change, or refuses because others are working on it.
func (h *Held) prepare(ctx context.Context, change Change) error {
	if change.interrupts {
		return nil
	}
	if err := h.executor.Sync(ctx, h.job()); err != nil {
		return err
	}
	if err := RequireShown(h.State(), change.Shown); err != nil {
		return err
	}
	h.busy = h.executor.Busy(h.Held)
	switch {
	case h.busy != nil && !change.joins:
		return h.busy
	case change.givesUpLanding:
		return h.svc.Lander.GiveUp(ctx, h)
	}
	return nil
}

// refuse records why a request was refused, and reports the run with that reason.
func (svc *Service) refuse(
	ctx context.Context,
	claimed *engine.Run,
	request string,
	cause error,
) (*report.Report, error) {
	id, refusal := claimed.State().Run, fault.From(cause)
	if refusal.Next == "" {
		refusal.Next = "landrail status " + id
	} else if action := refusal.Action; action != nil && action.Run == "" {
		refusal = refusal.ForRun(id) // package land knows no runs, and the latest may be another
	}
	if err := claimed.Record(ctx, run.Refused{Request: request, Fault: refusal}); err != nil {
		return nil, errors.Join(refusal, err)
	}
	result := svc.History.Report(claimed.State())
	result.Refuse(refusal)
	return result, nil
}

// done marks a request as met, although the run that it leaves has a fault of its own.
func done(report *report.Report) *report.Report {
	if report != nil && !report.Refused {
		report.OK = true
	}
	return report
}
