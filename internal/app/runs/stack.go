package runs

import (
	"context"
	"fmt"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// A StackNarrator is a Progress that is also told when the work moves to another run of a stack.
type StackNarrator interface {
	Stack(line string)
}

func (h *Held) narrateStack(format string, args ...any) {
	if narrator, is := h.Progress.(StackNarrator); is {
		narrator.Stack(fmt.Sprintf(format, args...))
	}
}

// takeLower makes the candidate of the run that the request names the base.
func (svc *Service) takeLower(ctx context.Context, terms *run.Terms, request Request) error {
	switch {
	case !journal.RunIndex.Has(strings.TrimPrefix(request.On, "#")):
		return fault.New(fault.Usage, "--on takes a run's number, not %q", request.On).Then("landrail list")
	case request.Base != "" || request.Dirty || request.InPlace || request.After != "":
		return fault.New(fault.Usage,
			"--on starts from that run's candidate, so it cannot go with --base, --after, --dirty or --in-place").
			Then("landrail run --help")
	}
	lower, err := svc.History.Load(ctx, request.On)
	if err != nil {
		return err
	}
	if lower.Terms.Root != terms.Root {
		return fault.New(fault.Usage, "run %s is of another repository, %s", lower.Run, lower.Terms.Root).
			Then("landrail list")
	}
	terms.On = lower.Run
	terms.Base, err = svc.baseAbove(ctx, lower)
	return err
}

// baseAbove returns the base of a new run on lower: its candidate or, once it has landed, the tip of its branch.
func (svc *Service) baseAbove(ctx context.Context, lower run.State) (repo.Base, error) {
	if why := lower.MayCarry(); why != nil {
		return repo.Base{}, why
	}
	if lower.Status != run.StatusLanded {
		base := lower.BaseAbove()
		base.Uncommitted = 0
		return base, nil
	}
	ws, err := svc.Workspace(ctx, lower.Terms)
	if err != nil {
		return repo.Base{}, err
	}
	return ws.Resolve(ctx, "refs/heads/"+lower.Landing.Branch)
}

// keepLower keeps a stacked base in the store, where it would otherwise go with the run that made it.
func (svc *Service) keepLower(ctx context.Context, terms run.Terms) error {
	if !terms.Base.Stacked {
		return nil
	}
	ws, err := svc.Workspace(ctx, terms)
	if err != nil {
		return err
	}
	_, err = ws.Import(ctx, terms.Base, terms.View)
	return err
}

// Lower reads the run that this one stands on. It returns nil if there is none.
func (h *Held) Lower(ctx context.Context) (*run.State, error) {
	on := h.State().Terms.On
	if on == "" {
		return nil, nil
	}
	lower, err := h.svc.Engine().Load(ctx, on)
	return &lower, err
}

// RefuseStale refuses a run that was checked on a candidate that the run below it no longer has.
func (h *Held) RefuseStale(ctx context.Context) error {
	lower, err := h.Lower(ctx)
	if err == nil && lower != nil && h.State().NeedsRestack(*lower) {
		return h.State().StaleFault()
	}
	return err
}

// RequireLowerLanded refuses to land a run before the one that it stands on, or on an old candidate of that one.
func (h *Held) RequireLowerLanded(ctx context.Context) error {
	lower, err := h.Lower(ctx)
	if err != nil || lower == nil {
		return err
	}
	if why := h.State().MayLandAbove(*lower); why != nil {
		return why
	}
	return h.RefuseStale(ctx)
}

// joinStack brings a run that is about to work up to date with its stack: with the candidate below it, and with
// what the other steps of its plan have spent.
func (h *Held) joinStack(ctx context.Context) error {
	if h.State().Status != run.StatusRunning {
		return nil
	}
	if !h.State().Unsaved() { // such edits are saved on the old base first, and the restack follows the work
		if err := h.restack(ctx); err != nil {
			return err
		}
	}
	return h.shareBudget(ctx)
}

// restack merges the run onto the candidate below it, if that is a new one. The run is then running.
func (h *Held) restack(ctx context.Context) error {
	lower, err := h.Lower(ctx)
	if err != nil || lower == nil || !h.State().NeedsRestack(*lower) {
		return err
	}
	restacked, err := h.Performer.Restack(ctx, h.State(), lower.BaseAbove())
	if err != nil {
		return err
	}
	return h.Record(ctx, restacked)
}

// tendStack does what a finished request leaves to do in the run's stack: it restacks the run or those above
// it, and begins the next step of a plan. The run is no longer held. All of it follows from the journal, so
// after a crash `resume` on any of the runs finds what is left.
func (svc *Service) tendStack(ctx context.Context, s run.State, change Change) (*report.Report, error) {
	decided := s.Status == run.StatusAccepted || s.Status == run.StatusLanded
	if ctx.Err() != nil || change.interrupts || decided && !change.joins || s.Terms.Kind != run.KindChange {
		return svc.History.Outcome(ctx, s), nil
	}
	options := Options{Progress: change.Progress}
	if s.Stacked() && s.Carries() && change.Name != restackRequest {
		lower, err := svc.Engine().Load(ctx, s.Terms.On)
		if err != nil {
			return nil, err
		}
		if s.NeedsRestack(lower) {
			return svc.restack(ctx, s.Run, lower, options)
		}
	}
	notices := svc.restackAbove(ctx, s, options)
	if s.MayBeginNextPart() {
		next, err := svc.beginNextPart(ctx, s, options)
		if err != nil || next != nil && !next.OK {
			return next, err
		}
	}
	result := svc.History.Outcome(ctx, s)
	result.Notices = append(result.Notices, notices...)
	return result, nil
}

// restackAbove restacks the runs that stand on the candidate of s, and says what became of each.
// One that is at work restacks itself when it halts, and one that was stopped when it is resumed.
func (svc *Service) restackAbove(ctx context.Context, s run.State, options Options) (notices []string) {
	if !s.Carries() && s.Status != run.StatusRejected {
		return nil
	}
	above, err := svc.History.Above(ctx, s)
	if err != nil {
		return []string{"any runs that stand on this one were not restacked: " + fault.From(err).Message}
	}
	for _, upper := range above {
		switch {
		case upper.Terms.On != s.Run:
		case s.Status == run.StatusRejected:
			notices = append(notices, upper.LowerRejected().Message)
		case upper.NeedsRestack(s) && !upper.Status.AtWork() && upper.Status != run.StatusStopped:
			result, err := svc.restack(ctx, upper.Run, s, options)
			notices = append(notices, restackNotices(upper.Run, result, err)...)
		}
	}
	return notices
}

func restackNotices(id string, result *report.Report, err error) []string {
	switch {
	case err != nil:
		const format = "run %s was not restacked: %s; `landrail resume %[1]s` does it"
		return []string{fmt.Sprintf(format, id, fault.From(err).Message)}
	case !result.OK:
		return []string{fmt.Sprintf("run %s needs you after the restack: %s (%s)", id, result.Message, result.Next)}
	}
	const format = "run %s was merged onto the new candidate and checked again, and waits for you to accept it"
	return append([]string{fmt.Sprintf(format, id)}, result.Notices...)
}

// restackRequest is what the journal calls a restack that is refused.
const restackRequest = "restack"

// restack merges a halted run onto the candidate of lower, and works on it until it halts again.
func (svc *Service) restack(ctx context.Context, id string, lower run.State, options Options) (*report.Report, error) {
	return svc.Change(ctx, id, Change{Name: restackRequest, Options: options}, func(h *Held) error {
		if err := h.settle(ctx); err != nil {
			return err
		}
		if !h.State().NeedsRestack(lower) { // another process was quicker
			return nil
		}
		h.narrateStack("restacking run %s onto the new candidate of run %s", id, lower.Run)
		if _, err := h.takeEdits(ctx); err != nil {
			return err
		}
		if err := h.restack(ctx); err != nil || h.State().Status != run.StatusRunning {
			return err
		}
		return h.resume(ctx, raisedLimits(h.State(), lower))
	})
}
