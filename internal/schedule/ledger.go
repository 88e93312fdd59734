package schedule

import (
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
)

// mostMissed bounds the count of one gap's ticks.
const mostMissed = 10_000

// A Ledger is what has become of one schedule's ticks.
type Ledger struct {
	// Through is the time up to which every tick is accounted for.
	Through time.Time   `json:"through,omitzero"`
	Queued  []time.Time `json:"queued,omitempty"`
	Open    []Firing    `json:"open,omitempty"`
	Last    *Firing     `json:"last,omitempty"` // to end
	Fired   int         `json:"fired"`
	Skipped int         `json:"skipped"` // for an overlap
	Missed  int         `json:"missed"`  // for want of a worker
}

// A Firing is the work of one tick.
type Firing struct {
	Tick time.Time `json:"tick"`
	// Work is the id of its workflow or run. While it is "", nothing has run.
	Work string `json:"work,omitempty"`
	// Fault says why a firing that has ended did not succeed.
	Fault *fault.Error `json:"fault,omitempty"`
}

// Next is the first tick of s that l does not account for. It is zero if s does not tick.
func (l Ledger) Next(s Schedule, times Times) time.Time {
	switch {
	case !s.Active():
		return time.Time{}
	case l.Through.After(s.Since):
		return times.Next(l.Through)
	}
	return times.Next(s.Since)
}

// advance accounts for the ticks up to now. Several that are due fire as one, under the time of the first.
func (l *Ledger) advance(s Schedule, times Times, now time.Time) {
	l.Queued = slices.DeleteFunc(l.Queued, func(tick time.Time) bool { return !s.Active() || tick.Before(s.Since) })
	if len(l.Open) == 0 && len(l.Queued) > 0 {
		l.fire(l.Queued[0])
		l.Queued = l.Queued[1:]
	}
	due := func(tick time.Time) bool { return !tick.IsZero() && !tick.After(now) }
	tick := l.Next(s, times)
	if !due(tick) {
		return
	}
	for later, most := times.Next(tick), l.Missed+mostMissed; due(later) && l.Missed < most; later = times.Next(later) {
		l.Missed++
	}
	l.Through = now
	switch {
	case len(l.Open) == 0, s.Overlap == Allow && len(l.Open) < s.Backlog:
		l.fire(tick)
	case s.Overlap == Queue && len(l.Queued) < s.Backlog:
		l.Queued = append(l.Queued, tick)
	default:
		l.Skipped++
	}
}

func (l *Ledger) fire(tick time.Time) {
	l.Open = append(l.Open, Firing{Tick: tick})
	l.Fired++
}

func (l *Ledger) begin(f Firing) {
	if i := slices.IndexFunc(l.Open, f.sameTick); i >= 0 {
		l.Open[i] = f
	}
}

func (l *Ledger) end(f Firing) { l.Open, l.Last = slices.DeleteFunc(l.Open, f.sameTick), &f }

func (f Firing) sameTick(other Firing) bool { return f.Tick.Equal(other.Tick) }
