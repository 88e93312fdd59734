package app

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// A Race is rival runs that could start. Their terms differ only in their agents and their shares of Budget.
type Race struct {
	Rivals []Draft
	Budget config.Budget
}

// ProposeRace is Propose for a race among the named implementers.
func (a *App) ProposeRace(ctx context.Context, request RunRequest, names []string) (race Race, err error) {
	if err := request.checkRace(names); err != nil {
		return race, err
	}
	user, err := config.LoadUser(a.paths)
	if err != nil {
		return race, err
	}
	if user.OnTemporal() && !request.Local {
		return race, requireLocal("--race")
	}
	race.Budget, err = request.Limits.over(user.Budget)
	if err != nil {
		return race, err
	}
	if err := request.keepBudget(race.Budget, user.Budget); err != nil {
		return race, err
	}
	shares := run.Shares(race.Budget, len(names))
	smallest := shares[len(shares)-1]
	if smallest.MaxCostUSD == 0 {
		return race, fault.New(fault.Usage, "$%g is too little to share", race.Budget.MaxCostUSD).
			Then("landrail run --race %s --max-cost-usd 1 GOAL", strings.Join(names, ","))
	}
	request.Limits.MaxCalls = new(max(1, smallest.MaxCalls)) // so that either all can afford a plan, or none
	needed := 0
	for i, name := range names {
		rival, err := a.Propose(ctx, request.AsRival(name))
		if err != nil {
			return race, err
		}
		if cast := rival.Terms.Roles; i > 0 { // the branch may have moved meanwhile
			rival.Terms = race.Rivals[0].Terms
			rival.Terms.Roles = cast
		}
		rival.Terms.Budget = shares[i]
		least, _ := rival.Terms.Calls()
		race.Rivals, needed = append(race.Rivals, rival), max(needed, least)
	}
	if smallest.MaxCalls < needed {
		return race, fault.New(fault.Usage, "%d rivals need at least %d calls each, and the budget has %d in all", len(names), needed, race.Budget.MaxCalls).
			Then("landrail run --race %s --max-calls %d GOAL", strings.Join(names, ","), needed*len(names))
	}
	return race, nil
}

// AsRival is the request with that implementer.
func (r RunRequest) AsRival(name string) RunRequest {
	agents := map[agent.Role]string{}
	maps.Copy(agents, r.Agents)
	agents[agent.Implementer], r.Agents = name, agents
	return r
}

func (r RunRequest) checkRace(names []string) error {
	var wrong string
	switch {
	case len(names) < 2 || slices.Contains(names, ""):
		wrong = "--race takes two or more agents' names, with commas between them"
	case len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names):
		wrong = "--race names an agent twice; to race one CLI against itself, give it a second profile"
	case r.Agents[agent.Implementer] != "":
		wrong = "--race names the implementers, so it cannot go with --agent implementer=NAME"
	case r.InPlace:
		wrong = "rivals cannot all write your checkout, so --race cannot go with --in-place; --dirty starts them from your files"
	case r.After != "":
		wrong = "rivals start from one commit, which is not known until that run lands, so --race cannot go with --after"
	case r.ApprovePlan:
		wrong = "each rival makes its own plan, so --race cannot go with --approve-plan"
	default:
		return nil
	}
	return fault.New(fault.Usage, "%s", wrong).Then("landrail run --race A,B GOAL")
}

// ConfineRace is Confine for every rival.
func (a *App) ConfineRace(ctx context.Context, race Race) (Race, error) {
	first, err := a.Confine(ctx, race.Rivals[0])
	race.Rivals = slices.Clone(race.Rivals)
	for i := range race.Rivals {
		race.Rivals[i].Terms.Sandbox, race.Rivals[i].untried = first.Terms.Sandbox, first.untried
	}
	return race, err
}

// Watchers gives the Progress of each rival, by its run's id.
type Watchers func(run string) Progress

// StartRace begins a race, works on all its rivals at once until each has
// halted, and reports the best.
func (a *App) StartRace(ctx context.Context, race Race, watch Watchers) (*report.Report, error) {
	runs, err := a.beginRace(ctx, race, run.StatusRunning)
	if err != nil {
		return nil, err
	}
	ids := runs[0].State().Terms.Race
	return a.together(ctx, ids, ids, watch, func(own *App, i int, progress Progress) (*report.Report, error) {
		return own.work(ctx, runs[i], "run", progress, func(h *held) error { return h.drive(ctx) })
	})
}

// DetachRace is Detach for every rival, in the order named, and reports the first.
func (a *App) DetachRace(ctx context.Context, race Race) (*report.Report, error) {
	runs, err := a.beginRace(ctx, race, run.StatusQueued)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		_, failure := a.handOver(ctx, run)
		err = errors.Join(err, failure, run.Release())
	}
	if err != nil {
		return nil, err
	}
	return a.Status(context.WithoutCancel(ctx), runs[0].State().Run)
}

// beginRace records a race's rivals, all from one base, and holds them.
func (a *App) beginRace(ctx context.Context, race Race, status run.Status) ([]*engine.Run, error) {
	frozen, err := a.freeze(ctx, race.Rivals[0])
	if err != nil {
		return nil, err
	}
	var rivals []run.Terms
	for _, rival := range race.Rivals {
		frozen.Roles, frozen.Budget = rival.Terms.Roles, rival.Terms.Budget
		rivals = append(rivals, frozen)
	}
	return a.engine.StartRace(ctx, rivals, status)
}

// ResumeRace resumes at once the rivals of a run's race that were stopped, and reports the best.
func (a *App) ResumeRace(ctx context.Context, id string, watch Watchers) (*report.Report, error) {
	state, field, err := a.race(ctx, id)
	if err != nil {
		return nil, err
	}
	var stopped []string
	for _, rival := range field {
		if rival.Status == run.StatusStopped {
			stopped = append(stopped, rival.Run)
		}
	}
	return a.together(
		ctx,
		state.Terms.Race,
		stopped,
		watch,
		func(own *App, i int, progress Progress) (*report.Report, error) {
			return own.Resume(ctx, stopped[i], Limits{}, progress)
		},
	)
}

// StopRace stops at once all the rivals of a run's race, and reports the best.
func (a *App) StopRace(ctx context.Context, id string) (*report.Report, error) {
	state, _, err := a.race(ctx, id)
	if err != nil {
		return nil, err
	}
	ids := state.Terms.Race
	report, err := a.together(
		ctx,
		ids,
		ids,
		func(string) Progress { return nil },
		func(own *App, i int, _ Progress) (*report.Report, error) {
			return own.Stop(ctx, ids[i])
		},
	)
	return done(report), err
}

// race loads a run and its rivals, and refuses one that has none.
func (a *App) race(ctx context.Context, id string) (run.State, run.Rivals, error) {
	state, err := a.load(ctx, id)
	if err != nil {
		return state, nil, err
	}
	if len(state.Terms.Race) == 0 {
		return state, nil, fault.New(fault.Usage, "run %s is in no race", state.Run).
			Then("landrail status %s", state.Run)
	}
	field, err := a.field(ctx, state)
	return state, field, err
}

// together does an operation on some of a race's runs at once, and reports the
// best of the race, or else the first refusal. One that fails ends no other.
func (a *App) together(
	ctx context.Context,
	race, ids []string,
	watch Watchers,
	do func(own *App, i int, progress Progress) (*report.Report, error),
) (*report.Report, error) {
	reports, errs := make([]*report.Report, len(ids)), make([]error, len(ids))
	var all sync.WaitGroup
	for i, id := range ids {
		own, progress := a.fork(), watch(id)
		all.Go(func() {
			defer own.releaseRepositories()
			reports[i], errs[i] = do(own, i, progress)
		})
	}
	all.Wait()
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	interrupted := ctx.Err() != nil
	if i := slices.IndexFunc(reports, func(r *report.Report) bool { return r.Refused }); i >= 0 && !interrupted {
		return reports[i], nil
	}
	ctx = context.WithoutCancel(ctx)
	best, err := a.bestOf(ctx, race[0])
	if err != nil {
		return nil, err
	}
	report, err := a.Status(ctx, best)
	if err == nil && interrupted {
		report.OK = false
		report.Code = fault.Interrupted
		report.Message = "the race was interrupted; any edits are kept"
		report.Next = "landrail resume " + best + " --race"
	}
	return report, err
}

// fork is an App for another goroutine. It shares the open journal, and so is not closed.
func (a *App) fork() *App {
	own := *a
	own.inUse = map[string]io.Closer{}
	return &own
}
