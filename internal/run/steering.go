package run

import (
	"slices"
	"strconv"

	"github.com/landrail/landrail/internal/base/fault"
)

// Steering is the part of a [State] about the notes that the person sends while the run is at work.
type Steering struct {
	// Steers are the notes that the run has taken from its mail, oldest first.
	Steers []string
	// heard counts the first Steers, which an implementer had in a call that it finished.
	heard int
}

// OpenSteers returns the notes that no implementer has had in a call that it finished.
func (s Steering) OpenSteers() []string { return s.Steers[min(s.heard, len(s.Steers)):] }

// Steered takes the person's next steering note from the run's mail, and makes it part of the goal.
type Steered struct {
	Note string `json:"note"`
}

func (e Steered) admit(s State) error {
	if s.Terms.Kind != KindChange {
		return s.readOnlyFault()
	}
	if s.Status != StatusRunning {
		return outOfOrder(e)
	}
	return nil
}

func (e Steered) fold(s *State) {
	s.Steers = appended(s.Steers, e.Note)
	s.Notes = appended(s.Notes, e.Note)
}

func (e Steered) trees(treeMap) Event { return e }

// MaySteer refuses a note that no implementer would get, even after a resume.
func (s State) MaySteer() error {
	if s.Terms.Kind != KindChange {
		return fault.New(fault.WrongState, "run %s is a %s, so it has no implementer to steer", s.Run, s.Terms.Kind).
			ThenDo(fault.VerbMailSend.On(s.Run).WithInput("TEXT"))
	}
	if err := s.requireOpen(); err != nil {
		return err
	}
	if s.Status == StatusReady || s.Status == StatusAccepted {
		const format = "run %s is already %s, so no implementer is at work and the note was not sent"
		return fault.New(fault.WrongState, format, s.Run, s.Status).ThenDo(fault.VerbRevise.On(s.Run).WithInput("NOTE"))
	}
	return nil
}

// Implementing reports whether an implementer's call is going on.
func (s State) Implementing() bool {
	return s.Status == StatusRunning && s.Pending != nil && s.Pending.Kind == Implement && s.ended == nil
}

// MayEndForNote reports whether the budget has a call with which to continue, if the pending one is ended.
func (s State) MayEndForNote() bool { return s.Spend.Calls < s.Terms.Budget.MaxCalls }

// ShortOfCalls returns the command that gives the run enough calls, if it has fewer left than needed.
func (s State) ShortOfCalls(needed int) (more fault.Action, short bool) {
	total := s.Spend.Calls + needed
	return fault.VerbResume.On(s.Run, "--max-calls", strconv.Itoa(total)), total > s.Terms.Budget.MaxCalls
}

// implementSteers calls the implementer for notes that came after its work was done. It is also
// told what the checks and the review have found, which would otherwise take a fix.
func (s State) implementSteers() Event {
	item := WorkItem{Reason: ForSteering, From: s.Candidate.Tree}
	item.Failed, _ = s.RedChecks()
	if review := s.Review(); review != nil {
		item.Blockers = review.Blockers()
	}
	if violation := s.violation(); violation != nil {
		item.Refusal = violation.Message
	}
	return s.implement(item)
}

// withOpenSteers adds to notes the open steering notes that they lack.
func (s Steering) withOpenSteers(notes []string) []string {
	for _, note := range s.OpenSteers() {
		if !slices.Contains(notes, note) {
			notes = appended(notes, note)
		}
	}
	return notes
}
