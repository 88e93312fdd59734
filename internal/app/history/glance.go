package history

import (
	"context"

	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// A Glance is a halted run as a list shows it. All its fields come from one reading of the run.
type Glance struct {
	*report.Report
	// Brief has what the run asks for.
	Brief run.Brief
	// Stamp binds a decision to this reading.
	Stamp string
}

// Glances reports some halted runs, by id, with one look at the branches of each repository.
func (svc *Service) Glances(ctx context.Context, ids []string) (map[string]Glance, error) {
	states := make([]run.State, len(ids))
	for i, id := range ids {
		var err error
		if states[i], err = svc.Load(ctx, id); err != nil {
			return nil, err
		}
	}
	prospects := svc.prospects(ctx, states, false)
	glances := make(map[string]Glance, len(ids))
	for _, s := range states {
		result := svc.Report(s)
		result.Foresee(prospects[s.Run])
		if s.Terms.On != "" || s.Part() != nil {
			result = svc.WithStack(ctx, s, result)
		}
		result = svc.withMail(ctx, s, svc.WithRace(ctx, s, result))
		glances[s.Run] = Glance{Report: result, Brief: s.Brief(), Stamp: s.Stamp()}
	}
	return glances, nil
}
