package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
)

// answerPoll is how often an asker looks for its answer.
const answerPoll = 100 * time.Millisecond

// Ask puts a question to a person, tells asked once it can be answered, and
// waits. When ctx ends first, the question is withdrawn and has no Answer.
//
// The asker holds a lock for as long as it waits, so the question of a process
// that was killed is gone with no clean-up, and a resume does not bring it back.
func (e *Engine) Ask(ctx context.Context, q journal.Question, asked func(journal.Question)) (journal.Question, error) {
	uncancelled := context.WithoutCancel(ctx)
	q, err := e.Journal.Ask(uncancelled, q)
	if err != nil {
		return q, err
	}
	lock := flock.New(e.questionLock(q))
	defer os.Remove(lock.Path())
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return q, errors.Join(err, e.Journal.Withdraw(uncancelled, q.ID))
	}
	asked(q)
	for q.Closed.IsZero() && err == nil {
		select {
		case <-time.After(answerPoll):
		case <-ctx.Done():
			if err := e.Journal.Withdraw(uncancelled, q.ID); err != nil {
				return q, err
			}
		}
		q, err = e.Journal.Question(uncancelled, q.ID)
	}
	return q, err
}

// Questions returns all that a run has asked, oldest first.
func (e *Engine) Questions(ctx context.Context, run string) ([]journal.Question, error) {
	return e.Journal.Questions(ctx, run)
}

// Waiting returns the questions of a run that can be answered now.
func (e *Engine) Waiting(ctx context.Context, run string) ([]journal.Question, error) {
	questions, err := e.Questions(ctx, run)
	return slices.DeleteFunc(questions, func(q journal.Question) bool { return !e.Waits(q) }), err
}

// Waits reports whether a process is waiting for the answer to q.
func (e *Engine) Waits(q journal.Question) bool {
	if !q.Closed.IsZero() {
		return false
	}
	lock := flock.New(e.questionLock(q), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Answer records a person's answer to a question that waits.
func (e *Engine) Answer(ctx context.Context, id, choice string) (journal.Question, error) {
	q, err := e.Journal.Question(ctx, id)
	if err != nil {
		return q, err
	}
	first := false
	if e.Waits(q) {
		if first, err = e.Journal.Answer(ctx, q, choice); err != nil {
			return q, err
		}
	}
	switch q, err = e.Journal.Question(ctx, id); {
	case err != nil || first:
		return q, err
	case q.Answer != "":
		return q, fault.New(fault.WrongState, "%s was already answered: %s", id, q.Answer).Then("landrail inbox")
	}
	return q, fault.New(fault.WrongState, "%s no longer waits: the call that asked it has ended", id).
		ThenDo(fault.VerbStatus.On(q.Run))
}

func (e *Engine) questionLock(q journal.Question) string {
	return filepath.Join(e.Dir(q.Run), q.ID+".lock")
}
