package runs

import (
	"context"

	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// ReviseComposed is Revise for a note that depends on the candidate. compose is called once the run is held and
// has taken in the person's edits, so the candidate cannot change between the note and the revision.
func (svc *Service) ReviseComposed(
	ctx context.Context,
	id string,
	compose func(run.State) (string, error),
	options Options,
) (*report.Report, error) {
	return svc.Change(ctx, id, Change{Name: "revise", Options: options, givesUpLanding: true}, func(h *Held) error {
		if _, err := h.takeEdits(ctx); err != nil {
			return err
		}
		note, err := compose(h.State())
		if err != nil {
			return err
		}
		if note, err = validateText("note", note, `landrail revise `+id+` "what to change"`); err != nil {
			return err
		}
		if err := h.Agents.RefuseSecret("the note", note); err != nil {
			return err
		}
		return h.resume(ctx, Limits{}, run.Revised{Note: note})
	})
}
