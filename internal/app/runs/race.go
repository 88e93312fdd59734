package runs

import (
	"context"
	"errors"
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
func (svc *Service) ProposeRace(ctx context.Context, request Request, names []string) (race Race, err error) {
	if err := request.checkRace(names); err != nil {
		return race, err
	}
	user, err := svc.User()
	if err != nil {
		return race, err
	}
	if err := svc.Executors.AdmitRace(user); err != nil && !request.Local {
		return race, err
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
		rival, err := svc.Propose(ctx, request.AsRival(name))
		if err != nil {
			return race, err
		}
		if chosen := rival.Terms.Roles; i > 0 { // the branch may have moved meanwhile
			rival.Terms = race.Rivals[0].Terms
			rival.Terms.Roles = chosen
		}
		rival.Terms.Budget = shares[i]
		least, _ := rival.Terms.Calls()
		race.Rivals, needed = append(race.Rivals, rival), max(needed, least)
	}
	if smallest.MaxCalls < needed {
		return race, fault.New(fault.Usage,
			"%d rivals need at least %d calls each, and the budget has %d in all",
			len(names), needed, race.Budget.MaxCalls).
			Then("landrail run --race %s --max-calls %d GOAL", strings.Join(names, ","), needed*len(names))
	}
	return race, nil
}

// AsRival is the request with that implementer.
func (r Request) AsRival(name string) Request {
	agents := map[agent.Role]string{}
	maps.Copy(agents, r.Agents)
	agents[agent.Implementer], r.Agents = name, agents
	return r
}

func (r Request) checkRace(names []string) error {
	var wrong string
	switch {
	case len(names) < 2 || slices.Contains(names, ""):
		wrong = "--race takes two or more agents' names, with commas between them"
	case len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names):
		wrong = "--race names an agent twice; to race one CLI against itself, give it a second profile"
	case r.Agents[agent.Implementer] != "":
		wrong = "--race names the implementers, so it cannot go with --agent implementer=NAME"
	case r.Model != "":
		wrong = "a model belongs to one agent, so --race cannot go with --model; set `model` in each rival's profile"
	case r.InPlace:
		wrong = "rivals cannot all write your checkout, so --race cannot go with --in-place; " +
			"--dirty starts them from your files"
	case r.After != "":
		wrong = "rivals start from one commit, which is not known until that run lands, " +
			"so --race cannot go with --after"
	case r.Stack:
		wrong = "each rival makes its own plan, so --race cannot go with --stack"
	case r.ApprovePlan:
		wrong = "each rival makes its own plan, so --race cannot go with --approve-plan"
	default:
		return nil
	}
	return fault.New(fault.Usage, "%s", wrong).Then("landrail run --race A,B GOAL")
}

// ConfineRace is Confine for every rival.
func (svc *Service) ConfineRace(ctx context.Context, race Race) (Race, error) {
	first, err := svc.Confine(ctx, race.Rivals[0])
	race.Rivals = slices.Clone(race.Rivals)
	for i := range race.Rivals {
		race.Rivals[i].Terms.Sandbox, race.Rivals[i].untried = first.Terms.Sandbox, first.untried
	}
	return race, err
}

// Watchers gives the Options of each rival, by its run's id.
type Watchers func(run string) Options

// StartRace begins a race, works on all its rivals at once until each has
// halted, and reports the best.
func (svc *Service) StartRace(ctx context.Context, race Race, watch Watchers) (*report.Report, error) {
	runs, err := svc.beginRace(ctx, race, run.StatusRunning)
	if err != nil {
		return nil, err
	}
	ids := runs[0].State().Terms.Race
	return svc.together(ctx, ids, ids, watch, func(i int, options Options) (*report.Report, error) {
		return svc.work(ctx, runs[i], Change{Name: "run", Options: options}, func(h *Held) error {
			return h.drive(ctx)
		})
	})
}

// DetachRace queues every rival, in the order named, and reports the first.
func (svc *Service) DetachRace(ctx context.Context, race Race) (*report.Report, error) {
	runs, err := svc.beginRace(ctx, race, run.StatusQueued)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		_, failure := svc.handOver(ctx, run)
		err = errors.Join(err, failure, run.Release())
	}
	if err != nil {
		return nil, err
	}
	return svc.History.Status(context.WithoutCancel(ctx), runs[0].State().Run)
}

// beginRace records a race's rivals, all from one base, and holds them.
func (svc *Service) beginRace(ctx context.Context, race Race, status run.Status) ([]*engine.Run, error) {
	frozen, err := svc.freeze(ctx, race.Rivals[0])
	if err != nil {
		return nil, err
	}
	var rivals []run.Terms
	for _, rival := range race.Rivals {
		frozen.Roles, frozen.Budget = rival.Terms.Roles, rival.Terms.Budget
		rivals = append(rivals, frozen)
	}
	started, err := svc.Engine().StartRace(ctx, rivals, status)
	for _, rival := range started {
		err = errors.Join(err, race.Rivals[0].attached.store(svc.Engine().Dir(rival.State().Run)))
	}
	if err != nil {
		for _, rival := range started {
			err = errors.Join(err, rival.Release())
		}
		return nil, err
	}
	return started, nil
}

// ResumeRace resumes at once the rivals of a run's race that were stopped, and reports the best.
func (svc *Service) ResumeRace(ctx context.Context, id string, watch Watchers) (*report.Report, error) {
	state, rivals, err := svc.race(ctx, id)
	if err != nil {
		return nil, err
	}
	var stopped []string
	for _, rival := range rivals {
		if rival.Status == run.StatusStopped {
			stopped = append(stopped, rival.Run)
		}
	}
	return svc.together(ctx, state.Terms.Race, stopped, watch, func(i int, options Options) (*report.Report, error) {
		return svc.Resume(ctx, stopped[i], Limits{}, options)
	})
}

// StopRace stops at once all the rivals of a run's race, and reports the best.
func (svc *Service) StopRace(ctx context.Context, id string) (*report.Report, error) {
	state, _, err := svc.race(ctx, id)
	if err != nil {
		return nil, err
	}
	ids := state.Terms.Race
	noOptions := func(string) Options { return Options{} }
	report, err := svc.together(ctx, ids, ids, noOptions, func(i int, _ Options) (*report.Report, error) {
		return svc.Stop(ctx, ids[i])
	})
	return done(report), err
}

// race loads a run and its rivals, and refuses one that has none.
func (svc *Service) race(ctx context.Context, id string) (run.State, run.Rivals, error) {
	state, err := svc.History.Load(ctx, id)
	if err != nil {
		return state, nil, err
	}
	if len(state.Terms.Race) == 0 {
		return state, nil, fault.New(fault.Usage, "run %s is in no race", state.Run).
			ThenDo(fault.VerbStatus.On(state.Run))
	}
	rivals, err := svc.History.Rivals(ctx, state)
	return state, rivals, err
}

// together does an operation on some of a race's runs at once, and reports the
// best of the race, or else the first refusal. One that fails ends no other.
func (svc *Service) together(
	ctx context.Context,
	race, ids []string,
	watch Watchers,
	do func(i int, options Options) (*report.Report, error),
) (*report.Report, error) {
	reports, errs := make([]*report.Report, len(ids)), make([]error, len(ids))
	var all sync.WaitGroup
	for i, id := range ids {
		options := watch(id)
		all.Go(func() { reports[i], errs[i] = do(i, options) })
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
	best, err := svc.History.BestOf(ctx, race[0])
	if err != nil {
		return nil, err
	}
	report, err := svc.History.Status(ctx, best)
	if err == nil && interrupted {
		report.OK = false
		report.Code = fault.Interrupted
		report.Message = "the race was interrupted; any edits are kept"
		report.Next = "landrail resume " + best + " --race"
	}
	return report, err
}

// A RaceDryRun reports a race that has not started.
type RaceDryRun struct {
	// OK is true if the race could start.
	OK bool `json:"ok"`
	// Schema is `landrail.race/v1`.
	Schema string `json:"schema"`
	// DryRun is always true.
	DryRun bool `json:"dry_run"`
	// Budget is the budget of the whole race.
	Budget config.Budget `json:"budget"`
	// Rivals are the dry runs of the rivals.
	Rivals []*report.Report `json:"rivals"`
}

// DryRunRace is DryRun for every rival.
func (svc *Service) DryRunRace(race Race) (RaceDryRun, error) {
	dry := RaceDryRun{OK: true, Schema: "landrail.race/v1", DryRun: true, Budget: race.Budget}
	for _, rival := range race.Rivals {
		report, err := svc.DryRun(rival)
		if err != nil {
			return dry, err
		}
		dry.Rivals = append(dry.Rivals, report)
	}
	return dry, nil
}
