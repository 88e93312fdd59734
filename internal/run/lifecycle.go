package run

import (
	"fmt"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
)

// Started is every run's first event.
type Started struct {
	Run   string `json:"run"`
	Terms Terms  `json:"terms"`
	// Queued means that the run waits for its turn.
	Queued bool `json:"queued,omitempty"`
}

func (e Started) admit(s State) error {
	if s.Status != "" {
		return outOfOrder(e)
	}
	return nil
}

func (e Started) fold(s *State) {
	base := e.Terms.Base.Tree
	*s = State{
		Run:     e.Run,
		Terms:   e.Terms,
		Status:  StatusRunning,
		Follows: e.Terms.After,
		Work:    Work{Candidate: Candidate{Tree: base}, Mirrored: base},
	}
	if e.Queued {
		s.Status = StatusQueued
	}
	if e.Terms.Kind == KindChange {
		s.WorkItem = &WorkItem{Reason: ForGoal, From: base}
	}
}

func (e Started) trees(to treeMap) Event {
	e.Terms.Base.Tree = to(e.Terms.Base.Tree)
	e.Terms.Head.Tree = to(e.Terms.Head.Tree)
	if e.Terms.FollowUp != nil {
		up := *e.Terms.FollowUp
		up.Head.Tree = to(up.Head.Tree)
		e.Terms.FollowUp = &up
	}
	return e
}

// Prepared means that the base is in the private store.
type Prepared struct {
	Excluded []string `json:"excluded,omitempty"`
	// Warnings say what the private copies lack.
	Warnings []string `json:"warnings,omitempty"`
	// Candidate is the user's own change, in a run of kind KindReview, or the merge that a follow-up starts from.
	Candidate *Candidate `json:"candidate,omitempty"`
}

func (e Prepared) admit(s State) error { return s.admitEnd(e) }

func (e Prepared) fold(s *State) {
	s.Pending = nil
	s.Prepared = true
	s.Excluded = e.Excluded
	s.Warnings = union(s.Warnings, e.Warnings...)
	s.save(e.Candidate, "")
	if e.Candidate != nil && s.Terms.FollowUp != nil && s.WorkItem != nil {
		item := *s.WorkItem // The implementer has to change the merge, and not only the base.
		item.From = s.Candidate.Tree
		s.WorkItem = &item
	}
}

func (e Prepared) trees(to treeMap) Event {
	e.Candidate = e.Candidate.mapTrees(to)
	return e
}

// Halted records where and why the run stopped working.
type Halted struct {
	Status Status       `json:"status"`
	Fault  *fault.Error `json:"fault,omitempty"`
}

func (e Halted) admit(s State) error {
	allowed := false
	switch e.Status {
	case StatusQueued, StatusWaiting, StatusFailed, StatusStopped:
		allowed = s.Status.AtWork()
	case StatusReady:
		allowed = s.Status.AtWork() && s.Obstacle(false) == nil
	}
	if !allowed {
		return fmt.Errorf("a run that is %s cannot halt as %s", s.Status, e.Status)
	}
	return nil
}

func (e Halted) fold(s *State) {
	s.Unattended = s.Unattended || s.Status == StatusQueued
	s.Status = e.Status
	s.Fault = e.Fault
	if !s.Unsaved() {
		s.Pending = nil
	}
	if s.Changed() && s.Obstacle(true) == nil {
		s.Shown = union(s.Shown, s.Candidate.Tree)
	}
}

func (e Halted) trees(treeMap) Event { return e }

func fail(why *fault.Error) Halted { return Halted{Status: StatusFailed, Fault: why} }

// Resumed is a person's request to continue, with the budget and the profiles
// that apply from then on.
type Resumed struct {
	Budget config.Budget `json:"budget"`
	Agents []Agent       `json:"members"`
}

func (Resumed) admit(s State) error { return s.requireOpen() }

func (e Resumed) fold(s *State) {
	s.Unattended = s.Status == StatusQueued
	s.Terms.Budget = e.Budget
	s.Terms.Roles.Agents = e.Agents
	if s.Fault != nil {
		s.retryAfter(s.Fault.Code)
	}
	s.setRunning()
}

func (e Resumed) trees(treeMap) Event { return e }

// retryAfter forgets whatever would halt the run again at once with the same code.
func (s *State) retryAfter(code fault.Code) {
	switch code {
	case fault.Interrupted:
		return
	case fault.CheckEnvironment:
		s.Verification.dropResults()
		s.remeasure, s.NeedsDenied = true, false
	case fault.ChecksFailed: // The cause may have been outside the tree.
		s.dropChecksOf(s.Candidate.Tree)
	case fault.NoChange, fault.WorkSetAside:
		s.WorkItem = &WorkItem{Reason: ForGoal, From: s.Candidate.Tree}
	}
	s.clearFailure()
	s.Unusable = nil
	s.Stalled = false
}

// Refused records a person's request that was turned down, with nothing changed.
type Refused struct {
	Request string       `json:"request"`
	Fault   *fault.Error `json:"fault"`
}

// A request can be refused in any state.
func (Refused) admit(State) error { return nil }

func (Refused) fold(*State) {}

func (e Refused) trees(treeMap) Event { return e }
