package app

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// A RaceDryRun reports a race that has not started.
type RaceDryRun struct {
	OK     bool             `json:"ok"`
	Schema string           `json:"schema"`
	DryRun bool             `json:"dry_run"`
	Budget config.Budget    `json:"budget"`
	Rivals []*report.Report `json:"rivals"`
}

// DryRunRace is DryRun for every rival.
func (a *App) DryRunRace(race Race) (RaceDryRun, error) {
	dry := RaceDryRun{OK: true, Schema: "landrail.race/v1", DryRun: true, Budget: race.Budget}
	for _, rival := range race.Rivals {
		report, err := a.DryRun(rival)
		if err != nil {
			return dry, err
		}
		dry.Rivals = append(dry.Rivals, report)
	}
	return dry, nil
}

// field returns the rivals of a run's race as they stand, with s itself among them.
func (a *App) field(ctx context.Context, s run.State) (field run.Rivals, err error) {
	for _, id := range s.Terms.Race {
		rival := s
		if id != s.Run {
			if rival, err = a.engine.Load(context.WithoutCancel(ctx), id); err != nil {
				return nil, err
			}
		}
		field = append(field, rival)
	}
	return field, nil
}

// withRace adds a run's race to its report, if it is in one.
func (a *App) withRace(ctx context.Context, s run.State, result *report.Report) *report.Report {
	field, err := a.field(ctx, s)
	if err != nil {
		result.Warnings = slices.Concat(
			result.Warnings,
			[]string{"its rivals cannot be read: " + fault.From(err).Message},
		)
	}
	if len(field) == 0 {
		return result
	}
	result.Race = report.RaceOf(field, s.Run)
	if why := field.Fault(s); why != nil {
		result.Message, result.Next = why.Message, why.Next
	}
	if best := result.Race.Rivals[0]; s.Status == run.StatusRejected && best.State != run.StatusRejected {
		result.Next = "landrail status " + best.ID
	}
	return result
}

// raceItem gives an item of the inbox its run's race.
func (a *App) raceItem(ctx context.Context, s run.State, item inbox.Item) inbox.Item {
	if len(s.Terms.Race) > 0 {
		report := a.withRace(ctx, s, &report.Report{Message: item.Message, Next: item.Next})
		item.Race = report.Race
		item.Message = report.Message
		item.Next = report.Next
	}
	return item
}

// bestOf returns the best rival of a run's race, or the run itself if it is in none.
func (a *App) bestOf(ctx context.Context, id string) (string, error) {
	state, err := a.engine.Load(ctx, id)
	if err != nil || len(state.Terms.Race) == 0 {
		return id, err
	}
	field, err := a.field(ctx, state)
	if err != nil {
		return "", err
	}
	return field.Ranked()[0].Run, nil
}
