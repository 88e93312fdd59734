package history

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// Rivals returns the rivals of a run's race as they stand, with s itself among them.
func (svc *Service) Rivals(ctx context.Context, s run.State) (rivals run.Rivals, err error) {
	for _, id := range s.Terms.Race {
		rival := s
		if id != s.Run {
			if rival, err = svc.Engine().Load(context.WithoutCancel(ctx), id); err != nil {
				return nil, err
			}
		}
		rivals = append(rivals, rival)
	}
	return rivals, nil
}

// WithRace adds a run's race to its report, if it is in one.
func (svc *Service) WithRace(ctx context.Context, s run.State, result *report.Report) *report.Report {
	rivals, err := svc.Rivals(ctx, s)
	if err != nil {
		result.Warnings = slices.Concat(
			result.Warnings,
			[]string{"its rivals cannot be read: " + fault.From(err).Message},
		)
	}
	if len(rivals) == 0 {
		return result
	}
	result.Race = report.RaceOf(rivals, s.Run)
	if why := rivals.Fault(s); why != nil {
		result.Message, result.Next = why.Message, why.Next
	}
	if best := result.Race.Rivals[0]; s.Status == run.StatusRejected && best.State != run.StatusRejected {
		result.Next = "landrail status " + best.ID
	}
	return result
}

// BestOf returns the best rival of a run's race, or the run itself if it is in none.
func (svc *Service) BestOf(ctx context.Context, id string) (string, error) {
	state, err := svc.Engine().Load(ctx, id)
	if err != nil || len(state.Terms.Race) == 0 {
		return id, err
	}
	rivals, err := svc.Rivals(ctx, state)
	if err != nil {
		return "", err
	}
	return rivals.Ranked()[0].Run, nil
}
