package step

import (
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run/mail"
	"github.com/landrail/landrail/internal/run/memory"
	"github.com/landrail/landrail/internal/store/journal"
)

// An Operator connects a run's agents to the person who owns the run.
type Operator interface {
	// TakesNotes reports whether an agent's notes and proposed memories can reach the person.
	TakesNotes() bool
	// Send delivers an agent's note or question.
	Send(ctx context.Context, message mail.Message) error
	// ReadNotes returns all that the person has sent to a run, oldest first, and marks it as read.
	ReadNotes(ctx context.Context, runID string) ([]string, error)
	// Propose offers the person a fact to remember, and returns it with its id.
	Propose(ctx context.Context, fact memory.Fact) (memory.Fact, error)
	// Ask waits for the person's answer, and calls waiting once they can give it.
	// If ctx ends first, it returns the question without an answer.
	Ask(ctx context.Context, q journal.Question, waiting func(journal.Question)) (journal.Question, error)
	// Questions returns all that a run has asked.
	Questions(ctx context.Context, runID string) ([]journal.Question, error)
}

// A QuestionStore keeps a run's questions until a person answers them.
type QuestionStore interface {
	// Ask and Questions are as in Operator.
	Ask(ctx context.Context, q journal.Question, waiting func(journal.Question)) (journal.Question, error)
	Questions(ctx context.Context, runID string) ([]journal.Question, error)
}

// A LocalOperator reaches the person through the journal of this machine.
type LocalOperator struct {
	Store  QuestionStore
	Mail   mail.Box
	Memory memory.Store
	// Asked, if set, is told of each question that begins to wait.
	Asked func(journal.Question)
}

// TakesNotes implements Operator.
func (LocalOperator) TakesNotes() bool { return true }

// Send implements Operator.
func (o LocalOperator) Send(ctx context.Context, message mail.Message) error {
	return o.Mail.Send(ctx, message)
}

// ReadNotes implements Operator.
func (o LocalOperator) ReadNotes(ctx context.Context, runID string) (notes []string, err error) {
	thread, err := o.Mail.Thread(ctx, runID)
	if err != nil {
		return nil, err
	}
	for _, message := range mail.Notes(thread, mail.Operator) {
		notes = append(notes, message.Text)
	}
	return notes, o.Mail.MarkRead(ctx, thread, mail.Operator)
}

// Propose implements Operator.
func (o LocalOperator) Propose(ctx context.Context, fact memory.Fact) (memory.Fact, error) {
	return o.Memory.Propose(ctx, fact)
}

// Ask implements Operator.
func (o LocalOperator) Ask(
	ctx context.Context,
	q journal.Question,
	waiting func(journal.Question),
) (journal.Question, error) {
	return o.Store.Ask(ctx, q, func(q journal.Question) {
		if o.Asked != nil {
			o.Asked(q)
		}
		waiting(q)
	})
}

// Questions implements Operator.
func (o LocalOperator) Questions(ctx context.Context, runID string) ([]journal.Question, error) {
	return o.Store.Questions(ctx, runID)
}

// A WorkerOperator serves a team's worker, which cannot reach the person's journal.
// Only an agent's question gets to the person, as part of the call's outcome.
type WorkerOperator struct{}

// TakesNotes implements Operator.
func (WorkerOperator) TakesNotes() bool { return false }

// Send only checks the message, because the call's outcome carries it.
func (WorkerOperator) Send(_ context.Context, message mail.Message) error {
	return mail.CheckSize(message.Text)
}

// ReadNotes implements Operator.
func (WorkerOperator) ReadNotes(context.Context, string) ([]string, error) { return nil, nil }

// Propose implements Operator.
func (WorkerOperator) Propose(context.Context, memory.Fact) (memory.Fact, error) {
	return memory.Fact{}, fault.New(fault.NotPermitted, "a worker cannot propose a memory")
}

// Ask refuses, because no one could answer.
func (WorkerOperator) Ask(_ context.Context, q journal.Question, _ func(journal.Question)) (journal.Question, error) {
	return q, fault.New(fault.NotPermitted,
		"this %s request needs a person's approval, which a worker cannot ask for", q.Kind)
}

// Questions implements Operator.
func (WorkerOperator) Questions(context.Context, string) ([]journal.Question, error) { return nil, nil }
