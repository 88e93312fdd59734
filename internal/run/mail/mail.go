// Package mail keeps the messages between the operator and a run's agents, one
// thread to a run, in the journal. A message is only ever stored and quoted.
package mail

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
)

const (
	// MaxText bounds a message, in bytes.
	MaxText = 8 << 10
	// MaxNotes bounds a thread's notes in each direction.
	MaxNotes = 16
)

const (
	prefix = "mail"

	kindSent = "mail.sent"
	kindRead = "mail.read"
)

// A Party is one side of a thread.
type Party string

// The parties.
const (
	Operator Party = "operator"
	Agent    Party = "agent"
)

// Kind says what a message is for.
type Kind string

// The kinds of message. A question and its answer are copies: the run's own events decide.
const (
	Note     Kind = "note"
	Steer    Kind = "steer" // A note for the implementer, which becomes part of the goal.
	Question Kind = "question"
	Answer   Kind = "answer"
)

// A Message is one item of a thread. Its text must already be redacted.
type Message struct {
	Run  string `json:"run"`
	Kind Kind   `json:"kind"`
	From Party  `json:"from"`
	// Agent and Role say which agent wrote it.
	Agent string     `json:"agent,omitempty"`
	Role  agent.Role `json:"role,omitempty"`
	Text  string     `json:"text"`

	// Number is its place in the thread, from 1.
	Number int       `json:"number,omitempty"`
	At     time.Time `json:"at,omitzero"`
	// Unread marks a note that was not yet shown to the operator, or put in a prompt.
	Unread bool `json:"unread,omitempty"`
}

// A receipt says that one party's messages were read, up to a number.
type receipt struct {
	From    Party `json:"from"`
	Through int   `json:"through"`
	// Steers means that it is for the steering notes, and not for the other notes.
	Steers bool `json:"steers,omitempty"`
}

// A Box holds every thread of one journal.
type Box struct{ Journal *journal.Journal }

// CheckSize refuses a text that is too long for a message.
func CheckSize(text string) error {
	if len(text) > MaxText {
		return fault.New(fault.InvalidInput, "a message has at most %d KiB", MaxText>>10).Then("send a shorter one")
	}
	return nil
}

// Send adds a message to its run's thread.
func (b Box) Send(ctx context.Context, message Message) error {
	if err := CheckSize(message.Text); err != nil {
		return err
	}
	return b.Journal.Update(ctx, subject(message.Run), func(entries []journal.Entry) (journal.Record, error) {
		thread, err := fold(entries)
		if err != nil {
			return journal.Record{}, err
		}
		if message.Kind == Note && len(Notes(thread, message.From)) >= MaxNotes {
			return journal.Record{}, fault.New(fault.WrongState,
				"run %s already has %d messages from the %s, which is the limit", message.Run, MaxNotes, message.From).
				ThenDo(fault.VerbRevise.On(message.Run).WithInput("NOTE"))
		}
		if message.Kind == Steer && len(Steers(thread)) >= MaxSteers {
			return journal.Record{}, fault.New(
				fault.WrongState,
				"run %s already has %d steering notes, which is the limit; stop it and revise it",
				message.Run,
				MaxSteers,
			).
				ThenDo(fault.VerbStop.On(message.Run))
		}
		body, err := json.Marshal(message)
		return journal.Record{Kind: kindSent, Body: body}, err
	})
}

// MarkRead records that the other side has seen what one party wrote in thread.
// It writes nothing if none of that was unread.
func (b Box) MarkRead(ctx context.Context, thread []Message, from Party) error {
	if Unread(thread, from) == 0 {
		return nil
	}
	last := thread[len(thread)-1]
	body, err := json.Marshal(receipt{From: from, Through: last.Number})
	if err != nil {
		return err
	}
	return b.Journal.Append(ctx, subject(last.Run), journal.Record{Kind: kindRead, Body: body})
}

// Thread returns a run's messages, oldest first.
func (b Box) Thread(ctx context.Context, run string) ([]Message, error) {
	entries, err := b.Journal.Entries(ctx, subject(run))
	if err != nil {
		return nil, err
	}
	return fold(entries)
}

// Threads returns every thread, the one with the oldest last message first.
func (b Box) Threads(ctx context.Context) ([][]Message, error) {
	subjects, err := b.Journal.SubjectsUnder(ctx, prefix)
	if err != nil {
		return nil, err
	}
	threads := make([][]Message, len(subjects))
	for i, name := range subjects {
		threads[i], err = b.Thread(ctx, strings.TrimPrefix(name, prefix+"/"))
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(threads, func(a, b []Message) int { return a[len(a)-1].At.Compare(b[len(b)-1].At) })
	return threads, nil
}

// Notes returns the notes that one party wrote in thread.
func Notes(thread []Message, from Party) []Message {
	return slices.DeleteFunc(slices.Clone(thread), func(m Message) bool { return m.Kind != Note || m.From != from })
}

// Unread counts the notes of one party that the other has not seen.
func Unread(thread []Message, from Party) (count int) {
	for _, message := range thread {
		if message.From == from && message.Kind == Note && message.Unread {
			count++
		}
	}
	return count
}

func subject(run string) string { return prefix + "/" + run }

func fold(entries []journal.Entry) ([]Message, error) {
	thread := []Message{}
	for _, entry := range entries {
		var err error
		switch entry.Kind {
		case kindSent:
			var message Message
			err = json.Unmarshal(entry.Body, &message)
			message.Number = len(thread) + 1
			message.At = entry.At
			message.Unread = message.Kind == Note || message.Kind == Steer
			thread = append(thread, message)
		case kindRead:
			var read receipt
			err = json.Unmarshal(entry.Body, &read)
			for i, message := range thread {
				if message.From == read.From && message.Number <= read.Through &&
					(message.Kind == Steer) == read.Steers {
					thread[i].Unread = false
				}
			}
		default:
			return nil, fault.TooNew("the mail has an entry (%q) from a newer landrail", entry.Kind)
		}
		if err != nil {
			return nil, fmt.Errorf("decode %s: %w", entry.Kind, err)
		}
	}
	return thread, nil
}
