package review

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

// tickable returns the candidate's findings and surviving mutants, each as the draft that ticking it makes.
func tickable(s run.State) (ticks []Comment) {
	add := func(kind Kind, file string, line int, words string) {
		place := Place{Kind: kind}
		if file != "" {
			place = Place{Kind: kind, Path: path.Clean(file), Side: New, Start: max(line, 0), End: max(line, 0)}
		}
		ticks = append(ticks, Comment{
			ID:    "tick-" + digest(s.Candidate.Tree + place.String() + words)[:24],
			Place: place, Trees: Trees{}.orCurrent(s), Quote: quoted(strings.Split(words, "\n")), Version: 1,
		})
	}
	if review := s.Review(); review != nil {
		for _, finding := range review.Findings {
			add(OnFinding, finding.Path, finding.Line, finding.Severity+": "+finding.Message)
		}
	}
	for _, mutant := range s.Survivors() {
		add(OnMutant, mutant.Path, mutant.Line, "- "+mutant.Before+"\n+ "+mutant.After)
	}
	return ticks
}

// Tick adds one of a Sheet's Offers to the drafts, or takes it out again.
func (svc *Service) Tick(ctx context.Context, id, offer string, ticked bool) error {
	s, err := svc.loadOpen(ctx, id)
	if err != nil {
		return err
	}
	return svc.update(ctx, s, func(book *notebook) error {
		book.Comments = slices.DeleteFunc(book.Comments, func(c Comment) bool {
			return c.ID == offer && c.IsTick() && (ticked || c.isDraft())
		})
		if !ticked {
			return nil
		}
		offers := tickable(s)
		at := slices.IndexFunc(offers, func(c Comment) bool { return c.ID == offer })
		if at < 0 {
			return fault.New(fault.CandidateChanged, "the candidate of run %s no longer has that finding", s.Run).
				ThenDo(fault.VerbStatus.On(s.Run))
		}
		book.Comments = append(book.Comments, offers[at])
		return book.checkLimits(s)
	})
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
