// Package runs proposes and starts coding runs, and carries out what a person asks of one.
package runs

import (
	"context"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/app/packs"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// A Service works on runs for one request.
type Service struct {
	*state.Request
	History   *history.Service
	Packs     *packs.Service
	Executors Executors
	Lander    Lander
	// Announce tells the person of whatever a run has newly put in their inbox. It returns at once.
	Announce func(ctx context.Context, id string)
}

// A Lander deals with a landing that has begun, and was cut short.
type Lander interface {
	// Finish carries the landing out.
	Finish(ctx context.Context, h *Held) error
	// GiveUp forgets the landing unless it took effect. It does nothing if none has begun.
	GiveUp(ctx context.Context, h *Held) error
}

// Options say how a request goes on with a run. The zero value works in this process, unwatched.
type Options struct {
	// Progress may be nil.
	Progress Progress
	// Detach records the request and leaves the work to the background.
	Detach bool
	// Shown is the run's stamp as it was on screen. If it is set, a run that has changed since refuses the request.
	Shown string
}

// Progress follows a run while this process works on it.
type Progress interface {
	// Event is told each event once it is recorded, with the state that it led to.
	Event(state run.State, event run.Event)
	// Activity is told what the current step is doing, possibly from another goroutine.
	Activity(line string)
	// Asked is told each question once it waits, from another goroutine.
	Asked(question journal.Question)
	// Note is told why no step arrives.
	Note(line string)
}

// unwatched is the Progress of work that no one follows.
type unwatched struct{}

func (unwatched) Event(run.State, run.Event) {}

func (unwatched) Activity(string) {}

func (unwatched) Asked(journal.Question) {}

func (unwatched) Note(string) {}
