package history

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// addAssurance gives its word to each run that still waits for a decision or a landing. The word takes a
// replay of the run, so finished runs go without it, and a long history stays quick to list.
func (svc *Service) addAssurance(ctx context.Context, runs []journal.Summary) {
	open := []run.Status{run.StatusReady, run.StatusWaiting, run.StatusAccepted}
	waiting := slices.DeleteFunc(slices.Clone(runs), func(summary journal.Summary) bool {
		return summary.Kind == string(run.KindQuestion) || !slices.Contains(open, run.Status(summary.Status))
	})
	briefs, _ := svc.Briefs(ctx, waiting) // one damaged run must not hide the list
	for i, summary := range runs {
		runs[i].Assurance, runs[i].On = string(briefs[summary.ID].Assurance), briefs[summary.ID].On
	}
}
