package gc

import (
	"context"

	"github.com/landrail/landrail/internal/app/review"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/store/journal"
)

// collectComments removes the comments of finished runs, along with the trees that they point at.
func (c Collector) collectComments(ctx context.Context, remover privatefs.Remover, freed *Collected) error {
	runs, err := c.Engine.Journal.Runs(ctx, journal.Filter{})
	if err != nil {
		return err
	}
	var files []string
	for _, summary := range runs {
		if finished(summary) {
			files = append(files, review.Path(c.Engine.Dir(summary.ID)))
		}
	}
	size, err := remover.Remove(files...)
	freed.Scratch += size
	return err
}
