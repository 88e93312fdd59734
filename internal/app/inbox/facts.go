package inbox

import (
	"cmp"
	"context"
	"strings"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/run/memory"
)

// factSource has the facts that agents have proposed for later prompts.
type factSource struct{ runs *runs.Service }

func (factSource) Owns(id string) bool { return memory.IsID(id) && !strings.Contains(id, "/") }

func (s factSource) Items(ctx context.Context) (items []Item, err error) {
	facts, err := s.runs.Facts(ctx, true)
	for _, fact := range facts {
		if fact.Status != memory.Proposed {
			continue
		}
		title := fact.Agent + " proposes a fact for later prompts"
		if fact.Named != "" {
			title += " of " + fact.Named
		}
		items = append(items, Item{
			ID:         fact.ID,
			Kind:       Memory,
			Run:        fact.Run,
			Repository: fact.Repository,
			Title:      title,
			Message:    fact.Text,
			Choices:    []string{runs.ApproveFact, runs.DropFact},
			Next:       "landrail decide " + fact.ID + " approve|drop",
			Since:      fact.Since,
		})
	}
	return items, err
}

func (s factSource) Decide(ctx context.Context, id string, d Decision) (Outcome, error) {
	if err := cmp.Or(d.refuseSignoff(), d.refuseLimits(id, "a fact takes none of a run's limits")); err != nil {
		return Outcome{}, err
	}
	fact, err := s.runs.DecideFact(ctx, id, d.Choice)
	return Outcome{Fact: &fact}, err
}
