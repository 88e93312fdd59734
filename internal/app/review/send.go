package review

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// maxKept is how many comments of a run are kept. The oldest sent ones go first, and stay in the journal.
const maxKept = 500

// A sending is a revision that may or may not have reached the journal. It is stored before the
// attempt, so that a process that is killed neither loses the drafts nor sends them twice.
type sending struct {
	Sent Sent `json:"sent"`
	// Revisions counts those that the run had before.
	Revisions int `json:"revisions"`
	// Note is the digest of the revision's text.
	Note string `json:"note"`
}

// Send gives all of a run's drafts to its agents as one revision, and leaves the work to the background. The drafts
// count as sent only if the run has recorded the revision. A refusal by the run comes back in the report.
func (svc *Service) Send(ctx context.Context, id string) (result *report.Report, err error) {
	s, err := svc.loadOpen(ctx, id)
	if err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx) // a closed page must not cut a send in two
	var failure error
	err = svc.update(ctx, s, func(book *notebook) error {
		if len(book.drafts()) == 0 {
			return fault.New(fault.WrongState, "run %s has no comment that is not sent yet", s.Run).
				ThenDo(fault.VerbStatus.On(s.Run))
		}
		compose := func(held run.State) (string, error) { return svc.beginSending(ctx, held, book) }
		result, failure = svc.Runs.ReviseComposed(ctx, s.Run, compose, runs.Options{Detach: true})
		return svc.settle(ctx, s, book)
	})
	return result, errors.Join(failure, err)
}

// beginSending returns the note for the files that the implementer will find.
func (svc *Service) beginSending(ctx context.Context, s run.State, book *notebook) (string, error) {
	trees := Trees{}.orCurrent(s)
	if merge := s.Rebased; merge != nil { // a revision continues from this merge
		trees = Trees{From: merge.Onto.Tree, To: merge.Candidate.Tree}
	}
	c := svc.comparer(s)
	var drafts []Placed
	for _, draft := range book.drafts() {
		drafts = append(drafts, c.place(ctx, draft, trees))
	}
	text := note(drafts)
	before, err := svc.revisions(ctx, s)
	if err != nil {
		return "", err
	}
	book.Sending = &sending{
		Sent:      Sent{At: time.Now().UTC(), Tree: trees.To, Plan: planDigest(s)},
		Revisions: len(before), Note: digest(text),
	}
	return text, svc.write(s, book)
}

// settle finds out from the journal how the last attempt to send ended.
func (svc *Service) settle(ctx context.Context, s run.State, book *notebook) error {
	attempt := book.Sending
	if attempt == nil {
		return nil
	}
	notes, err := svc.revisions(ctx, s)
	if err != nil {
		return err
	}
	book.Sending = nil
	if !slices.Contains(notes[min(attempt.Revisions, len(notes)):], attempt.Note) {
		return nil
	}
	for i, comment := range book.Comments {
		if comment.isDraft() {
			book.Comments[i].Sent = &attempt.Sent
		}
	}
	book.Comments = book.Comments[max(0, len(book.Comments)-maxKept):]
	return nil
}

// revisions returns the digest of each note that the run has recorded.
func (svc *Service) revisions(ctx context.Context, s run.State) (digests []string, err error) {
	err = svc.Engine().Replay(ctx, s.Run, func(_ time.Time, event run.Event, _ run.State) {
		if revised, ok := event.(run.Revised); ok {
			digests = append(digests, digest(revised.Note))
		}
	})
	return digests, err
}
