package runs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// takeStack notes that the plan is to become a stack.
func (r Request) takeStack(terms *run.Terms) error {
	if r.Stack && (r.NoPlan || !terms.MayStack()) {
		return fault.New(fault.Usage, "--stack makes one commit for each step of a plan, so it needs a repository, "+
			"and cannot go with --no-plan, --in-place or uncommitted files").
			Then("landrail run --stack GOAL")
	}
	terms.Stack = r.Stack
	return nil
}

// shareBudget counts what the other steps of the run's plan have spent against its budget.
// Only one step works at a time, or two could each spend what is left.
func (h *Held) shareBudget(ctx context.Context) error {
	state := h.State()
	if state.Part() == nil {
		return nil
	}
	parts, err := h.svc.History.Parts(ctx, state)
	if err != nil {
		return err
	}
	var elsewhere run.Spend
	for _, other := range parts {
		switch {
		case other.Run == state.Run:
		case other.Status == run.StatusRunning:
			const format = "run %s is at work on another step, and the steps have one budget; go on once it has halted"
			return fault.New(fault.RunBusy, format, other.Run).ThenDo(fault.VerbResume.On(state.Run))
		default:
			elsewhere = elsewhere.Plus(other.Spend)
		}
	}
	if elsewhere == state.SpentElsewhere {
		return nil
	}
	return h.Record(ctx, run.Charged{Elsewhere: elsewhere})
}

// raisedLimits passes on to a step of a plan the limits that the person has raised on the step below it.
func raisedLimits(s, lower run.State) Limits {
	if s.Terms.Part == nil {
		return Limits{}
	}
	own, below := s.Terms.Budget, lower.Terms.Budget
	return Limits{
		MaxCalls:   new(max(own.MaxCalls, below.MaxCalls)),
		MaxCostUSD: new(max(own.MaxCostUSD, below.MaxCostUSD)),
		MaxTime:    new(time.Duration(max(own.MaxTime, below.MaxTime))),
	}
}

// beginNextPart works on the step after that of s, and so on all later ones. It returns nil if that has begun before.
func (svc *Service) beginNextPart(ctx context.Context, s run.State, options Options) (*report.Report, error) {
	claimed, err := svc.startNextPart(ctx, s)
	if claimed == nil {
		return nil, err
	}
	return svc.work(ctx, claimed, Change{Name: "run", Options: options}, func(h *Held) error {
		state := h.State()
		part := state.Part()
		h.narrateStack("run %s does step %d of %d", state.Run, part.Number, len(part.Plan.Steps))
		return h.drive(ctx)
	})
}

// startNextPart records the start of the next step's run, under a lock so that no step gets two.
func (svc *Service) startNextPart(ctx context.Context, s run.State) (*engine.Run, error) {
	lock, err := svc.Engine().LockQueue(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	parts, err := svc.History.Parts(ctx, s)
	if err != nil || len(parts) > s.Part().Number {
		return nil, err
	}
	base, err := svc.baseAbove(ctx, s)
	if err != nil {
		return nil, err
	}
	terms := s.NextPart(base)
	if terms.Detected { // an earlier step may have added a project
		if terms, err = svc.detectAgain(ctx, terms); err != nil {
			return nil, err
		}
	}
	files := attached{list: terms.Attachments}
	for _, one := range files.list {
		content, err := os.ReadFile(filepath.Join(svc.Engine().Dir(s.Run), one.Copy.Name))
		if err != nil {
			return nil, fmt.Errorf("pass on the attachment %s: %w", one.Name, err)
		}
		files.copies = append(files.copies, content)
	}
	if err := svc.keepLower(ctx, terms); err != nil {
		return nil, err
	}
	claimed, err := svc.Engine().Start(ctx, terms)
	if err != nil {
		return nil, err
	}
	if err := files.store(svc.Engine().Dir(claimed.State().Run)); err != nil {
		return nil, errors.Join(err, claimed.Release())
	}
	return claimed, nil
}

// detectAgain finds the projects and the checks of the terms' base, and keeps the hooks among the checks.
func (svc *Service) detectAgain(ctx context.Context, terms run.Terms) (_ run.Terms, err error) {
	hooks := terms.Checks[len(terms.OwnChecks()):]
	terms.Projects, terms.Checks, err = svc.Detect(ctx, terms, terms.Part.Goal)
	terms.Checks = append(terms.Checks, hooks...)
	return terms, err
}
