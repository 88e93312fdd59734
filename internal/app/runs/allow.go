package runs

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// answerNeeds allows or denies what a run's baseline proved to be missing, and goes on with the run.
// The answer holds for each of its rivals that asks the same.
func (svc *Service) answerNeeds(
	ctx context.Context, id string, decision Decision, options Options,
) (*report.Report, error) {
	if svc.Env().Get("LANDRAIL_ROLE") != "" {
		return nil, fault.New(fault.NotPermitted, "only a person can say what the checks may have").
			Then("landrail inbox")
	}
	state, err := svc.History.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	if len(state.Terms.Race) == 0 || state.MayDecide(decision.Choice, false) != nil {
		return svc.answerOne(ctx, state.Run, decision, options)
	}
	rivals, err := svc.History.Rivals(ctx, state)
	if err != nil {
		return nil, err
	}
	var asking []string
	for _, rival := range rivals {
		if rival.MayDecide(decision.Choice, false) == nil && slices.Equal(rival.Needs(), state.Needs()) {
			asking = append(asking, rival.Run)
		}
	}
	watch := func(id string) Options {
		if id == state.Run {
			return options
		}
		return Options{Detach: options.Detach}
	}
	return svc.together(ctx, state.Terms.Race, asking, watch, func(i int, options Options) (*report.Report, error) {
		return svc.answerOne(ctx, asking[i], decision, options)
	})
}

func (svc *Service) answerOne(
	ctx context.Context, id string, decision Decision, options Options,
) (*report.Report, error) {
	return svc.Change(ctx, id, Change{Name: decision.Choice, Options: options}, func(h *Held) error {
		state := h.State()
		if err := state.MayDecide(decision.Choice, false); err != nil {
			return err
		}
		if _, err := h.budget(ctx, decision.Limits); err != nil {
			return err
		}
		if decision.Choice == run.Allow {
			terms := state.Terms
			terms.Allowed = state.Needs()
			if err := h.executor.Admit(ctx, terms); err != nil {
				return err
			}
			if err := h.Performer.Allowances().Add(state.Needs()); err != nil {
				return err
			}
		}
		return h.resume(ctx, decision.Limits, run.Decided{Choice: decision.Choice})
	})
}
