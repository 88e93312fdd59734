package runs

import (
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// Resume goes on from where a run stopped, with any new limits. A run with
// nothing left to do is only reported.
func (svc *Service) Resume(ctx context.Context, id string, limits Limits, options Options) (*report.Report, error) {
	return svc.Change(ctx, id, Change{Name: "resume", Options: options, joins: true}, func(h *Held) error {
		if h.busy != nil {
			return h.rejoin(ctx, limits)
		}
		if _, err := h.takeEdits(ctx); err != nil {
			return err
		}
		switch state := h.State(); {
		case state.Status == run.StatusAccepted && state.Landing != nil:
			return svc.Lander.Finish(ctx, h)
		case state.Status == run.StatusReady, state.Status == run.StatusAccepted, state.Status == run.StatusLanded:
			return nil
		}
		return h.resume(ctx, limits)
	})
}

// Revise sends the candidate back to the implementer with the person's note.
func (svc *Service) Revise(
	ctx context.Context,
	id, note string,
	limits Limits,
	options Options,
) (*report.Report, error) {
	return svc.ReviseWith(ctx, id, Revision{Note: note, Limits: limits}, options)
}

// A Revision is a person's note, with what goes with it.
type Revision struct {
	Note string
	// Attach has the absolute paths of more files for the agents to read.
	Attach []string
	Limits Limits
	// Tests sends the surviving mutants back as a request for tests. Note may then be empty.
	Tests bool
}

// ReviseWith is Revise for a note that may have attachments.
func (svc *Service) ReviseWith(
	ctx context.Context,
	id string,
	revision Revision,
	options Options,
) (*report.Report, error) {
	if revision.Tests && revision.Note == "" {
		revision.Note = run.TestsNote
	}
	note, err := validateText("note", revision.Note, `landrail revise `+id+` "what to change"`)
	if err != nil {
		return nil, err
	}
	return svc.Change(ctx, id, Change{Name: "revise", Options: options, givesUpLanding: true}, func(h *Held) error {
		if err := h.Agents.RefuseSecret("the note", note); err != nil {
			return err
		}
		attachments, err := h.attach(revision.Attach)
		if err != nil {
			return err
		}
		if _, err := h.takeEdits(ctx); err != nil {
			return err
		}
		return h.resume(ctx, revision.Limits, run.Revised{Note: note, Attachments: attachments, Tests: revision.Tests})
	})
}

// resume records the person's request and drives the run.
func (h *Held) resume(ctx context.Context, limits Limits, request ...run.Event) error {
	if err := h.reopen(ctx, limits, request...); err != nil {
		return err
	}
	return h.drive(ctx)
}

// reopen records the person's request and that the run goes on: both, or neither.
func (h *Held) reopen(ctx context.Context, limits Limits, request ...run.Event) error {
	terms := h.State().Terms
	shares, err := h.svc.holdRace(ctx, h.State(), engine.RaceBudget)
	if err != nil {
		return err
	}
	defer shares.Close()
	budget, err := h.budget(ctx, limits)
	if err != nil {
		return err
	}
	terms.Roles.Agents = h.roster().refreshProfiles(terms.Roles.Agents)
	if err := checkReadable(terms); err != nil {
		return err
	}
	request = append(request, run.Resumed{Budget: budget, Agents: terms.Roles.Agents})
	follows := h.State().Follows != ""
	if follows && h.State().Status != run.StatusRejected {
		if _, err := h.svc.History.Predecessor(ctx, h.State()); err != nil {
			return err
		}
	}
	h.queued = follows || h.detach && !h.executor.Detaches()
	if h.queued {
		request = append(request, run.Halted{Status: run.StatusQueued})
	}
	return h.Record(ctx, request...)
}

// rejoin resumes a run that the executor's own workers already have.
func (h *Held) rejoin(ctx context.Context, limits Limits) error {
	if limits != (Limits{}) {
		return fault.New(fault.RunBusy, "the limits cannot change while %s", h.busy.Message).ThenAs(h.busy)
	}
	return h.drive(ctx)
}
