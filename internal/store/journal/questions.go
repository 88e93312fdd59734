package journal

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
)

// The kinds of a question's entries: it is asked, and then closed at most once.
const (
	kindAsked     = "question.asked"
	kindAnswered  = "question.answered"
	kindWithdrawn = "question.withdrawn"
)

// A Question is something that a run at work puts to a person. Its text must
// already be redacted.
type Question struct {
	// ID is the id to give to `landrail decide`, such as `q3`.
	ID string `json:"id"`
	// Run is the number of the run that asks.
	Run string `json:"run"`
	// Kind is `host`, `permission` or `setup`.
	Kind string `json:"kind"`
	// Agent is the agent that caused the question.
	Agent string `json:"agent,omitempty"`
	// Subject is what is asked about, in one line.
	Subject string `json:"subject"`
	// Detail is the whole request.
	Detail string `json:"detail,omitempty"`
	// Choices are the possible answers.
	Choices []string `json:"choices"`

	// Asked is when the question was asked.
	Asked time.Time `json:"asked,omitzero"`
	// Closed is when the question was answered or withdrawn.
	Closed time.Time `json:"closed,omitzero"`
	// Answer is the answer. A question that was withdrawn has none.
	Answer string `json:"answer,omitempty"`
}

type closing struct {
	Answer string `json:"answer,omitempty"`
}

// Ask records a question, and returns it with its id.
func (j *Journal) Ask(ctx context.Context, q Question) (Question, error) {
	err := j.transact(ctx, func(tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx, "INSERT INTO questions "+
			"VALUES ('q' || (SELECT coalesce(max(rowid), 0) + 1 FROM questions), ?, true) RETURNING id", q.Run).
			Scan(&q.ID)
		if err != nil {
			return err
		}
		body, err := json.Marshal(q)
		if err != nil {
			return err
		}
		return appendEntry(ctx, tx, q.ID, Record{Kind: kindAsked, Body: body})
	})
	return q, err
}

// Answer closes a question with one of its choices. Of all who try, in any
// process, only the first gets true.
func (j *Journal) Answer(ctx context.Context, q Question, choice string) (bool, error) {
	if !slices.Contains(q.Choices, choice) {
		return false, fault.New(fault.Usage, "%q is not an answer to %s", choice, q.ID).Then("%s", q.Command())
	}
	return j.closeQuestion(ctx, q.ID, kindAnswered, closing{Answer: choice})
}

// Withdraw closes a question with no answer, unless it has one.
func (j *Journal) Withdraw(ctx context.Context, id string) error {
	_, err := j.closeQuestion(ctx, id, kindWithdrawn, closing{})
	return err
}

func (j *Journal) closeQuestion(ctx context.Context, id, kind string, how closing) (first bool, err error) {
	body, err := json.Marshal(how)
	if err != nil {
		return false, err
	}
	err = j.transact(ctx, func(tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, "UPDATE questions SET open = false WHERE id = ? AND open", id)
		if err != nil {
			return err
		}
		changed, err := result.RowsAffected()
		first = changed == 1
		if !first {
			return err
		}
		return appendEntry(ctx, tx, id, Record{Kind: kind, Body: body})
	})
	return first && err == nil, err
}

// Question reads one question from the chain.
func (j *Journal) Question(ctx context.Context, id string) (q Question, err error) {
	entries, err := j.Entries(ctx, id)
	if err != nil {
		return q, err
	}
	if len(entries) == 0 || entries[0].Kind != kindAsked {
		return q, fault.New(fault.InvalidInput, "there is no question %q", id).Then("landrail inbox")
	}
	for _, entry := range entries {
		if err := json.Unmarshal(entry.Body, &q); err != nil {
			return q, fmt.Errorf("decode %s: %w", entry.Kind, err)
		}
	}
	q.Asked = entries[0].At
	if len(entries) > 1 {
		q.Closed = entries[1].At
	}
	return q, nil
}

// Questions returns all that a run has asked, oldest first.
func (j *Journal) Questions(ctx context.Context, run string) ([]Question, error) {
	ids, err := j.questionIDs(ctx, run)
	if err != nil {
		return nil, fmt.Errorf("list questions: %w", err)
	}
	questions := make([]Question, len(ids))
	for i, id := range ids {
		questions[i], err = j.Question(ctx, id)
		if err != nil {
			return nil, err
		}
	}
	return questions, nil
}

func (j *Journal) questionIDs(ctx context.Context, run string) (ids []string, err error) {
	rows, err := j.db.QueryContext(ctx, "SELECT id FROM questions WHERE run = ? ORDER BY rowid", run)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var id string
		if err := rows.Scan(&id); err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, rows.Err()
}

// Command is what a person types to answer q.
func (q Question) Command() string {
	return "landrail decide " + q.ID + " " + strings.Join(q.Choices, "|")
}
