package run

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
)

// shortestTreeID is the fewest digits that may name a tree.
const shortestTreeID = 7

// Accepted is a person's acceptance of one tree.
type Accepted struct {
	// Tree is the id of the git tree that was accepted.
	Tree string `json:"tree"`
	// Waiver is the reason for accepting in spite of blockers, or of checks that also fail on the base.
	Waiver string `json:"waiver,omitempty"`
}

func (e Accepted) admit(s State) error {
	if err := s.requireOpen(); err != nil {
		return err
	}
	if s.Terms.Kind != KindChange {
		return s.readOnlyFault()
	}
	if e.Tree != s.Candidate.Tree {
		return s.wrongTreeFault()
	}
	if obstacle := s.Obstacle(e.Waiver != ""); obstacle != nil {
		return obstacle
	}
	return nil
}

func (e Accepted) fold(s *State) {
	s.Status = StatusAccepted
	s.Fault = nil
	s.Acceptance = &e
	s.asking = false
}

func (e Accepted) trees(to treeMap) Event {
	e.Tree = to(e.Tree)
	return e
}

// NamedTree returns the candidate's tree if the person can only have meant
// that one. The id is what they typed, which is an abbreviation or empty.
func (s State) NamedTree(id string) (string, error) {
	tree := s.Candidate.Tree
	switch {
	case id == "" && slices.ContainsFunc(s.Shown, func(shown string) bool { return shown != tree }):
		const format = "run %s has had more than one candidate; look at the latest and name its tree"
		return "", fault.New(fault.CandidateChanged, format, s.Run).
			ThenDo(fault.VerbAccept.On(s.Run, "--tree", Short(tree)))
	case id != "" && len(id) < shortestTreeID:
		return "", fault.New(fault.Usage, "--tree needs at least %d digits of the tree's id", shortestTreeID).
			ThenDo(fault.VerbStatus.On(s.Run))
	case !strings.HasPrefix(tree, strings.ToLower(id)):
		return "", s.wrongTreeFault()
	}
	return tree, nil
}

func (s State) wrongTreeFault() error {
	const format = "that is not the candidate of run %s, which is now tree %s"
	return fault.New(fault.CandidateChanged, format, s.Run, Short(s.Candidate.Tree)).ThenDo(fault.VerbDiff.On(s.Run))
}

// AcceptAction returns the command that accepts the candidate.
// It names the tree if the person has been shown another one too.
func (s State) AcceptAction() fault.Action {
	if slices.ContainsFunc(s.Shown, func(shown string) bool { return shown != s.Candidate.Tree }) {
		return fault.VerbAccept.On(s.Run, "--tree", Short(s.Candidate.Tree))
	}
	return fault.VerbAccept.On(s.Run)
}

// Rejected ends a run without landing it.
type Rejected struct {
	Note string `json:"note,omitempty"`
	// LostTo is set if the run was rejected only because this rival was chosen.
	LostTo string `json:"lost_to,omitempty"`
}

func (Rejected) admit(s State) error { return s.requireOpen() }

func (e Rejected) fold(s *State) {
	s.beforeRejection = savedStatus{status: s.Status, fault: s.Fault, asking: s.asking}
	s.Status = StatusRejected
	s.Fault = nil
	s.Acceptance = nil
	s.Rejection = e.Note
	s.asking = false
	s.beforeEdit = savedStatus{status: s.Status}
}

func (e Rejected) trees(treeMap) Event { return e }

// Reinstated takes back a rejection, and leaves the run as it was before.
type Reinstated struct{}

func (e Reinstated) admit(s State) error {
	if s.Status != StatusRejected {
		return outOfOrder(e)
	}
	return nil
}

func (Reinstated) fold(s *State) {
	before := s.beforeRejection
	s.Status = before.status
	s.Fault = before.fault
	s.asking = before.asking
	s.Rejection = ""
	if s.Status == StatusAccepted { // The rejection withdrew the acceptance.
		s.Status = StatusReady
	}
	if s.Status.AtWork() || s.Status == StatusReady && s.Obstacle(false) != nil {
		s.Status = StatusStopped
		s.Fault = fault.New(fault.Interrupted, "run %s is back, and is not ready yet", s.Run).
			ThenDo(fault.VerbResume.On(s.Run))
	}
}

func (e Reinstated) trees(treeMap) Event { return e }
