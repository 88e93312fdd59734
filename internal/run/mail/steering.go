package mail

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/landrail/landrail/internal/store/journal"
)

// MaxSteers bounds a thread's steering notes.
const MaxSteers = 64

// Steers returns the steering notes of thread. Only the operator's count.
func Steers(thread []Message) []Message {
	return slices.DeleteFunc(
		slices.Clone(thread),
		func(m Message) bool { return m.Kind != Steer || m.From != Operator },
	)
}

// MarkDelivered records that an implementer was given the first count steering notes of a run.
func (b Box) MarkDelivered(ctx context.Context, run string, count int) error {
	thread, err := b.Thread(ctx, run)
	steers := Steers(thread)
	if err != nil || count == 0 || count > len(steers) || !steers[count-1].Unread {
		return err
	}
	body, err := json.Marshal(receipt{From: Operator, Through: steers[count-1].Number, Steers: true})
	if err != nil {
		return err
	}
	return b.Journal.Append(ctx, subject(run), journal.Record{Kind: kindRead, Body: body})
}
