package inbox

import (
	"cmp"
	"context"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// recentFailures is how many failed runs are searched for those that no one watched.
const recentFailures = 50

// runSource has the runs that have halted for a person. Their ids begin with a digit, and "" means the latest.
type runSource struct{ runs *runs.Service }

func (runSource) Owns(id string) bool { return id == "" || '0' <= id[0] && id[0] <= '9' }

func (s runSource) Items(ctx context.Context) (items []Item, err error) {
	halted, err := s.halted(ctx)
	if err != nil {
		return nil, err
	}
	var states []run.State
	for _, summary := range halted {
		loaded, err := s.runs.Engine().Load(ctx, summary.ID)
		if err != nil {
			return nil, err
		}
		if seenFailure(summary, loaded.Status, loaded.Unattended) {
			continue
		}
		item := ofRun(summary, loaded)
		if loaded.Terms.On != "" || loaded.Part() != nil {
			item.addStack(s.runs.History.WithStack(ctx, loaded, &report.Report{Next: item.Next}))
		}
		if len(loaded.Terms.Race) > 0 {
			race := s.runs.History.WithRace(ctx, loaded, &report.Report{Message: item.Message, Next: item.Next})
			item.Race = race.Race
			item.Message, item.Next = race.Message, race.Next
		}
		items, states = append(items, item), append(states, loaded)
	}
	prospects := s.runs.History.Prospects(ctx, states)
	for i := range items {
		item, prospect := &items[i], prospects[items[i].Run]
		item.Merge, item.Conflicts, item.ConflictsWith = prospect.Merge, prospect.Conflicts, prospect.ConflictsWith
		if item.Race == nil || item.Kind == Landing {
			item.Next = cmp.Or(prospect.Instead.String(), item.Next)
		}
	}
	return oneEachRace(items), nil
}

func (s runSource) Decide(ctx context.Context, id string, d Decision) (outcome Outcome, err error) {
	if err := d.refuseSignoff(); err != nil {
		return outcome, err
	}
	decision := runs.Decision{Choice: d.Choice, Agent: d.Agent, Limits: d.Limits}
	if d.Choice == run.EditPlan && d.Plan != nil {
		if decision.Plan, err = d.Plan(); err != nil {
			return outcome, err
		}
	}
	d.Options.Shown = d.Shown
	outcome.Run, err = s.runs.Decide(ctx, id, decision, d.Options)
	return outcome, err
}
