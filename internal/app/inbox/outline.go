package inbox

import (
	"cmp"
	"context"
	"slices"

	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// An outliner is a Source that can list its items for less than it takes to read each one whole.
type outliner interface {
	Outline(ctx context.Context) ([]Item, error)
}

// Outline returns the items of List in the same order, for a screen that shows a few at a time. The item
// of a halted run has only its id, kind, risk, assurance, repository, title, time, size and the codes of its
// flags. The run's report has the rest.
func (svc *Service) Outline(ctx context.Context) ([]Item, error) {
	if _, err := svc.OpenEngine(ctx); err != nil {
		return nil, err
	}
	svc.Refresh(ctx)
	var items []Item
	for _, source := range svc.Sources {
		list := source.Items
		if quick, can := source.(outliner); can {
			list = quick.Outline
		}
		more, err := list(ctx)
		if err != nil {
			return nil, err
		}
		items = append(items, more...)
	}
	Rank(items)
	return items, nil
}

// Outline implements outliner.
func (s runSource) Outline(ctx context.Context) ([]Item, error) {
	halted, err := s.halted(ctx)
	if err != nil {
		return nil, err
	}
	briefs, err := s.runs.History.Briefs(ctx, halted)
	if err != nil {
		return nil, err
	}
	for _, summary := range halted {
		if brief := briefs[summary.ID]; seenFailure(summary, brief.Status, brief.Unattended) {
			delete(briefs, summary.ID)
		}
	}
	items := make([]Item, 0, len(halted))
	for _, summary := range halted {
		brief, waits := briefs[summary.ID]
		if !waits || outranked(summary.ID, briefs) {
			continue
		}
		item := Item{
			ID:         summary.ID,
			Kind:       kindFor(brief.Status, brief.Asks),
			Assurance:  brief.Assurance,
			Run:        summary.ID,
			Repository: summary.Root,
			Title:      summary.Title,
			Since:      summary.Updated,
			Lines:      brief.Lines,
		}
		for _, code := range brief.Flags {
			item.Flags = append(item.Flags, run.RiskFlag{Code: code})
		}
		items = append(items, item)
	}
	return items, nil
}

// halted lists the runs that may wait for a person.
func (s runSource) halted(ctx context.Context) ([]journal.Summary, error) {
	opened := s.runs.Engine()
	statuses := []string{string(run.StatusWaiting), string(run.StatusReady), string(run.StatusAccepted)}
	halted, err := opened.List(ctx, journal.Filter{Statuses: statuses})
	if err != nil {
		return nil, err
	}
	failed, err := opened.List(ctx, journal.Filter{Statuses: []string{string(run.StatusFailed)}, Limit: recentFailures})
	return slices.DeleteFunc(append(halted, failed...), func(summary journal.Summary) bool {
		return summary.Kind != string(run.KindChange) && summary.Status == string(run.StatusReady)
	}), err
}

// seenFailure reports whether a run has failed, and the person knows that already.
func seenFailure(summary journal.Summary, status run.Status, unattended bool) bool {
	return status == run.StatusFailed && (!unattended || summary.Archived)
}

// outranked reports whether a better rival of the run is among those that wait. That one stands for the race.
func outranked(id string, waiting map[string]run.Brief) bool {
	own := waiting[id]
	place := slices.Index(own.Race, id)
	for i, other := range own.Race {
		if rival, waits := waiting[other]; waits && cmp.Or(slices.Compare(rival.Scores, own.Scores), i-place) < 0 {
			return true
		}
	}
	return false
}
