// Package landqueue is the decider of a landing queue: which runs are tried together next, and how a
// batch that fails is split. It does no I/O. Whether a run may land is still decided by the run's own rules.
package landqueue

import (
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
)

// MaxBatch is the most runs that are checked together.
const MaxBatch = 50

// A Status says whether a queue has work left.
type Status string

// The statuses of a queue.
const (
	Running Status = "running"
	Stopped Status = "stopped"
	Done    Status = "done"
)

// An Entry is a run in the queue. It waits until it has landed or stepped aside.
type Entry struct {
	Run string `json:"run"`
	// On is the run that this one stands on, if any.
	On     string `json:"on,omitempty"`
	Landed bool   `json:"landed,omitempty"`
	// Aside is why the run has stepped aside.
	Aside *fault.Error `json:"aside,omitempty"`
}

// Waits reports whether the run's outcome is still open.
func (e Entry) Waits() bool { return !e.Landed && e.Aside == nil }

// A State is a queue as its events leave it.
type State struct {
	ID      string
	Status  Status
	Fault   *fault.Error
	Entries []Entry
	// Pending is the step that has begun and has no outcome yet.
	Pending *Step

	// window is the most runs that the next step takes. It grows again after a failure has been explained.
	window int
	// suspects is how many of the first waiting runs have failed together.
	suspects int
}

// A Step tries to land the first of Runs, together with as many of the following ones as can go with it.
type Step struct {
	Runs []string `json:"runs"`
}

// Waiting returns the runs whose outcome is open, in order.
func (s State) Waiting() (ids []string) {
	for _, entry := range s.Entries {
		if entry.Waits() {
			ids = append(ids, entry.Run)
		}
	}
	return ids
}

func (s State) index(id string) int {
	return slices.IndexFunc(s.Entries, func(entry Entry) bool { return entry.Run == id })
}

// Next returns the next event of a running queue.
func Next(s State) Event {
	waiting := s.Waiting()
	if len(waiting) == 0 {
		return Finished{}
	}
	for _, entry := range s.Entries {
		if lower := s.index(entry.On); entry.Waits() && lower >= 0 && s.Entries[lower].Aside != nil {
			const format = "run %s stands on run %s, which has not landed"
			why := fault.New(fault.WrongState, format, entry.Run, entry.On).ThenAs(s.Entries[lower].Aside)
			return SteppedAside{Run: entry.Run, Why: why}
		}
	}
	size := s.window
	if s.suspects > 0 {
		size = max(s.suspects/2, 1)
	}
	return Began{Step: Step{Runs: waiting[:min(size, len(waiting))]}}
}

// InOrder keeps the order of entries, except that a run comes after the one that it stands on.
// A run that is named twice keeps its first place.
func InOrder(entries []Entry) (ordered []Entry) {
	given, placed := State{Entries: entries}, map[string]bool{}
	var place func(id string)
	place = func(id string) {
		if i := given.index(id); i >= 0 && !placed[id] {
			placed[id] = true
			place(entries[i].On)
			ordered = append(ordered, entries[i])
		}
	}
	for _, entry := range entries {
		place(entry.Run)
	}
	return ordered
}
