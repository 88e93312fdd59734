package app

import (
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// Open has the person edit the candidate in a folder of that run alone. What
// they change is checked and reviewed like any other candidate.
func (a *App) Open(ctx context.Context, id string, editor Editor, progress Progress) (*report.Report, error) {
	var notice string
	report, err := a.change(ctx, id, "open", progress, func(h *held) error {
		if err := h.Settle(ctx, h.performer); err != nil {
			return err
		}
		if _, err := h.takeEdits(ctx); err != nil {
			return err
		}
		state := h.State()
		h.performer.Editor = func(ctx context.Context, dir string) error {
			return editor.run(ctx, a.host(state.Terms.Root), dir, state.Candidate.Files)
		}
		editErr := h.Step(ctx, h.performer, progress.Event, run.Step{Kind: run.Edit, Tree: state.Candidate.Tree})
		switch {
		case editErr == nil:
			if h.State().Candidate.Tree == state.Candidate.Tree {
				notice = "your copy stays in " + a.personalCopy(state).Files() +
					"; if you go on editing there, `landrail resume " + state.Run + "` takes the edits in"
			}
			return h.drive(ctx)
		case h.State().Status == run.StatusRunning:
			return h.Halt(ctx, progress.Event, editErr)
		}
		return editErr
	})
	if report != nil && notice != "" {
		report.Notices = append(report.Notices, notice)
	}
	return report, err
}

func (a *App) personalCopy(s run.State) workspace.PersonalCopy {
	return workspace.PersonalCopyIn(a.engine.Dir(s.Run))
}

// takeEdits saves what the person has written in their copy since the editor
// returned, and reports whether that changed the candidate. The run is then running.
func (h *held) takeEdits(ctx context.Context) (changed bool, err error) {
	state := h.State()
	if state.Status == run.StatusRejected || state.Landing != nil || !h.app.personalCopy(state).Edited() {
		return false, nil
	}
	if err := h.Settle(ctx, h.performer); err != nil {
		return false, err
	}
	before := h.State().Candidate.Tree
	err = h.Step(ctx, h.performer, Detached.Event, run.Step{Kind: run.Edit, Tree: before})
	return h.State().Candidate.Tree != before, err
}

// refuseOverEdits keeps a candidate from being accepted or landed without the edits that the person has made to it.
func (h *held) refuseOverEdits(ctx context.Context) error {
	if changed, err := h.takeEdits(ctx); !changed || err != nil {
		return err
	}
	state := h.State()
	why := fault.New(fault.CandidateChanged, "your edits in %s are now part of run %s, and are not checked and reviewed yet",
		h.app.personalCopy(state).Files(), state.Run).
		Then("landrail resume %s", state.Run)
	if err := h.Record(ctx, run.Halted{Status: run.StatusStopped, Fault: why}); err != nil {
		return err
	}
	return why
}

// editsNotice says that the person's copy has been written since it was last read, or is empty.
func (a *App) editsNotice(s run.State) []string {
	personal := a.personalCopy(s)
	switch {
	case s.Status == run.StatusRunning || !personal.Edited():
		return nil
	case s.Status == run.StatusLanded || s.Status == run.StatusRejected:
		return []string{personal.Files() + " has edits of yours that are not part of this run"}
	}
	return []string{
		"you have written in " + personal.Files() + " since; `landrail resume " + s.Run + "` takes the edits in",
	}
}
