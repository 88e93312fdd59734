package adapter

import (
	"context"
	"io"
	"time"
)

// A LiveInput gives a CLI further messages while its call lasts. It is safe for concurrent use.
type LiveInput interface {
	// Open returns the CLI's stdin, which starts with the Launch's. It ends with the last turn or with ctx.
	// If the CLI is started again after ctx has ended, another Open sends every message again.
	Open(ctx context.Context, first io.Reader) io.Reader
	// Send queues a message for the model. One that comes after the last turn is never answered.
	Send(text string, now time.Time)
	// Line takes each line of stdout before the Reader. It reports whether the Reader may have
	// the line, which is not so for the end of a turn that another one follows.
	Line(line []byte) (pass bool)
	// Hurry interrupts whatever has kept a message waiting too long. It reports
	// that a message is stuck, so that only a new call can deliver it.
	Hurry(now time.Time) (stuck bool)
	// Answered counts the messages, from the first, that were in a request that the model has answered.
	Answered() int
}

// A liveAdapter is an Adapter whose CLI takes messages during a call, if the Request is Live.
type liveAdapter interface {
	newLiveInput() LiveInput
}

// NewLiveInput returns the input for one call, or nil if the CLI takes nothing but its prompt.
func NewLiveInput(cli Adapter) LiveInput {
	if live, is := cli.(liveAdapter); is {
		return live.newLiveInput()
	}
	return nil
}
