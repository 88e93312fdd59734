package runs

import (
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
)

// Open has the person edit the candidate in a folder of that run alone. What
// they change is checked and reviewed like any other candidate.
func (svc *Service) Open(ctx context.Context, id string, editor Editor, options Options) (*report.Report, error) {
	var notice string
	change := Change{Name: "open", Options: options, givesUpLanding: true}
	report, err := svc.Change(ctx, id, change, func(h *Held) error {
		if err := h.settle(ctx); err != nil {
			return err
		}
		if _, err := h.takeEdits(ctx); err != nil {
			return err
		}
		state := h.State()
		edit := func(ctx context.Context, dir string) error {
			return editor.run(ctx, withoutBareRepositories(svc.Host(state.Terms.Root)), dir, state.Candidate.Files)
		}
		editing := h.Performer.With(step.Args{Editor: edit})
		editErr := h.Step(ctx, editing, h.Progress.Event, run.Step{Kind: run.Edit, Tree: state.Candidate.Tree})
		switch {
		case editErr == nil:
			if h.State().Candidate.Tree == state.Candidate.Tree {
				notice = "your copy stays in " + svc.History.PersonalCopy(state).Files() +
					"; if you keep editing there, `landrail resume " + state.Run + "` takes the edits in"
			}
			return h.drive(ctx)
		case h.State().Status == run.StatusRunning:
			return h.Halt(ctx, h.Progress.Event, editErr)
		}
		return editErr
	})
	if report != nil && notice != "" {
		report.Notices = append(report.Notices, notice)
	}
	return report, err
}

// takeEdits saves what the person has written in their copy since the editor
// returned, and reports whether that changed the candidate. The run is then running.
func (h *Held) takeEdits(ctx context.Context) (changed bool, err error) {
	state := h.State()
	if state.Status == run.StatusRejected || state.Landing != nil || !h.svc.History.PersonalCopy(state).Edited() {
		return false, nil
	}
	if err := h.settle(ctx); err != nil {
		return false, err
	}
	before := h.State().Candidate.Tree
	err = h.Step(ctx, h.Performer, unwatched{}.Event, run.Step{Kind: run.Edit, Tree: before})
	return h.State().Candidate.Tree != before, err
}

// RefuseOverEdits keeps a candidate from being accepted or landed without the edits that the person has made to it.
func (h *Held) RefuseOverEdits(ctx context.Context) error {
	if changed, err := h.takeEdits(ctx); !changed || err != nil {
		return err
	}
	state := h.State()
	why := fault.New(fault.CandidateChanged,
		"your edits in %s are now part of run %s, and are not checked and reviewed yet",
		h.svc.History.PersonalCopy(state).Files(), state.Run).
		ThenDo(fault.VerbResume.On(state.Run))
	if err := h.Record(ctx, run.Halted{Status: run.StatusStopped, Fault: why}); err != nil {
		return err
	}
	return why
}
