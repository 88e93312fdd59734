// Package review keeps a person's comments on a run and the files that they have viewed, and sends the comments
// to the agents as one revision. Every front end shares the same drafts.
package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/run"
)

// A Service keeps comments for one request.
type Service struct {
	*state.Request
	History *history.Service
	Runs    *runs.Service
}

// Trees are the two sides of a diff. An empty From is the run's base, and an empty To is its candidate.
type Trees struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (t Trees) orCurrent(s run.State) Trees {
	return Trees{From: cmp.Or(t.From, s.Terms.Base.Tree), To: cmp.Or(t.To, s.Candidate.Tree)}
}

// check refuses trees that are not the run's. Once its base has moved, From may also be an earlier
// candidate that was merged onto the new base, which nothing records.
func (t Trees) check(s run.State) error {
	known, moved := []string{s.Terms.Base.Tree, s.Candidate.Tree}, false
	for _, version := range s.Versions {
		known = append(known, version.Base.Tree, version.Candidate.Tree)
		moved = moved || version.Base.Tree != s.Terms.Base.Tree
	}
	if !slices.Contains(known, t.To) || !slices.Contains(known, t.From) && !moved {
		return invalid(s, "run %s has no diff from %.64q to %.64q", s.Run, t.From, t.To)
	}
	return nil
}

// Unsent counts a run's drafts. It needs no unlocked vault.
func (svc *Service) Unsent(ctx context.Context, id string) (int, error) {
	id, err := svc.History.RunID(ctx, id)
	if err != nil {
		return 0, err
	}
	stored, err := readEnvelope(Path(svc.Engine().Dir(id)))
	return stored.Unsent, err
}

// UnsentWarning is what to tell a person who accepts a run that has so many drafts.
func UnsentWarning(count int) string {
	return "you have not sent " + run.Count(count, "comment", "comments") + " on this run"
}
