package runs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// Accept records that the person accepts the run's candidate. tree, if given,
// is the id that they were shown. waiver is their reason for overruling the
// reviewer's blockers or a check that is red on the base too. Its rivals are rejected.
func (svc *Service) Accept(ctx context.Context, id, tree, waiver string) (*report.Report, error) {
	return svc.AcceptShown(ctx, id, Shown{Tree: tree}, waiver)
}

// Shown is what a person had before them when they accepted. An empty field is not compared.
type Shown struct{ Tree, Message string }

// AcceptShown is Accept for a screen, which can name the commit message as well as the tree.
func (svc *Service) AcceptShown(ctx context.Context, id string, shown Shown, waiver string) (*report.Report, error) {
	id, turn, err := svc.lockRace(ctx, id)
	if err != nil {
		return nil, err
	}
	defer turn.Close()
	var notices []string
	report, err := svc.Change(ctx, id, Change{Name: "accept"}, func(h *Held) error {
		if err := h.RefuseOverEdits(ctx); err != nil {
			return err
		}
		if err := h.RefuseStale(ctx); err != nil {
			return err
		}
		state := h.State()
		tree, err := state.NamedTree(shown.Tree)
		if err != nil {
			return err
		}
		if shown.Message != "" && !state.HasMessage(shown.Message) {
			return fault.New(fault.CandidateChanged,
				"the commit message of run %s has changed since it was shown to you", state.Run).
				ThenDo(fault.VerbStatus.On(state.Run))
		}
		if waiver, err = h.OptionalText("reason", waiver, "landrail accept "+state.Run+" --waive REASON"); err != nil {
			return err
		}
		if state.Status != run.StatusAccepted {
			notices, err = h.win(ctx, run.Accepted{Tree: tree, Waiver: waiver})
		}
		if err == nil {
			notices = append(notices, svc.History.SteeringWarnings(ctx, h.State())...)
		}
		return err
	})
	if report != nil {
		report.Notices = append(report.Notices, notices...)
	}
	return report, err
}

// Reject ends a run. Its candidate can still be read.
func (svc *Service) Reject(ctx context.Context, id, note string) (*report.Report, error) {
	if state, err := svc.History.Load(ctx, id); err == nil && orphaned(state) {
		return svc.rejectOrphan(ctx, state.Run, note)
	}
	return svc.reject(ctx, id, run.Rejected{Note: note})
}

// orphaned reports whether a run's repository is gone, and the run has no edits that are yet to be saved there.
func orphaned(s run.State) bool {
	_, err := os.Stat(s.Terms.Root)
	return errors.Is(err, fs.ErrNotExist) && !s.Status.AtWork() && !s.Unsaved() && s.Status != run.StatusRejected
}

// rejectOrphan needs no repository, or the runs of a deleted one would never leave the inbox.
func (svc *Service) rejectOrphan(ctx context.Context, id, note string) (*report.Report, error) {
	claimed, err := svc.Engine().Claim(ctx, id)
	if err != nil {
		return nil, err
	}
	defer claimed.Release() //nolint:errcheck // closing a lock file loses nothing

	h := &Held{Run: claimed, svc: svc}
	h.Agents, err = svc.CurrentAgents(claimed.State().Terms)
	if err != nil {
		return nil, err
	}
	if note, err = h.OptionalText("note", note, "landrail reject "+id+" --note TEXT"); err != nil {
		return nil, err
	}
	if claimed.State().Landing != nil && claimed.State().Status == run.StatusAccepted { // there is nowhere left to land
		if err := h.AbandonLanding(ctx); err != nil {
			return nil, err
		}
	}
	if err := claimed.Record(ctx, run.Rejected{Note: note}); err != nil {
		return nil, err
	}
	return svc.History.Report(claimed.State()), nil
}

func (svc *Service) reject(ctx context.Context, id string, rejection run.Rejected) (*report.Report, error) {
	return svc.Change(ctx, id, Change{Name: "reject", givesUpLanding: true}, func(h *Held) (err error) {
		rejection.Note, err = h.OptionalText("note", rejection.Note, "landrail reject "+h.State().Run+" --note TEXT")
		if err != nil || h.State().Status == run.StatusRejected {
			return err
		}
		if err := h.settle(ctx); err != nil {
			return err
		}
		return h.Record(ctx, rejection)
	})
}

// A Decision answers a run that waits.
type Decision struct {
	Choice run.Choice
	// Agent takes over after run.Switch, in place of the role's next agent.
	Agent string
	// Plan replaces the plan after run.EditPlan, as an outline or as JSON.
	Plan   string
	Limits Limits
}

// Decide records the person's choice, and works on the run until it halts again.
func (svc *Service) Decide(ctx context.Context, id string, decision Decision, options Options) (*report.Report, error) {
	if decision.Choice == run.Allow || decision.Choice == run.Deny {
		return svc.answerNeeds(ctx, id, decision, options)
	}
	report, err := svc.Change(ctx, id, Change{Name: "decide", Options: options}, func(h *Held) error {
		event, err := h.decided(decision)
		if err != nil {
			return err
		}
		if _, err := h.budget(ctx, decision.Limits); err != nil {
			return err
		}
		if err := h.Record(ctx, event); err != nil || decision.Choice == run.Abort {
			return err
		}
		return h.resume(ctx, decision.Limits)
	})
	if decision.Choice == run.Abort {
		report = done(report)
	}
	return report, err
}

func (h *Held) decided(decision Decision) (event run.Decided, err error) {
	state := h.State()
	if err := state.MayDecide(decision.Choice, decision.Agent != ""); err != nil {
		return event, err
	}
	event.Choice = decision.Choice
	switch event.Choice {
	case run.Switch:
		profile, err := h.Agents.Profile(cmp.Or(decision.Agent, state.Substitute()))
		if err != nil {
			return event, err
		}
		if profile.Name == state.Failure.Step.Agent {
			return event, fault.New(fault.Usage, "%s is the agent that failed", profile.Name).
				ThenDo(fault.VerbDecide.On(state.Run, "retry"))
		}
		one, err := h.roster().enlist(profile)
		event.To = &one
		return event, err
	case run.EditPlan:
		again := "landrail decide " + state.Run + " edit"
		text, err := h.OptionalText("plan", decision.Plan, again)
		if err != nil {
			return event, err
		}
		plan, err := agent.ParsePlan(text)
		if err != nil {
			return event, fault.New(fault.InvalidInput, "%w; write each as a numbered line", err).Then("%s", again)
		}
		event.Plan = &plan
	}
	return event, nil
}
