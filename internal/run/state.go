package run

import (
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
)

// State is all that is known of a run. It is never stored, so its shape is free
// to change. [Apply] never changes anything that an earlier State points to.
type State struct {
	Run    string
	Terms  Terms
	Status Status
	// Fault says why the run is waiting, failed or stopped.
	Fault *fault.Error

	// Unattended means that the run was detached, and that no person has resumed it since.
	Unattended bool
	// Follows is Terms.After until the run has taken its base from that run.
	Follows string
	// Prepared means that the base is in the private store.
	Prepared bool

	// Steps counts the steps that have begun.
	Steps int
	// Pending is the step that has begun and not ended.
	Pending *Step
	Spend   Spend
	// SpentElsewhere is what the other steps of a stacked plan have used of the budget.
	SpentElsewhere Spend

	// Notes are the revisions and the steering notes that the person has sent.
	Notes []string
	// Excluded lists the files of the base that no agent sees.
	Excluded []string
	// Denied lists the connections that the sandbox refused to an agent or a failing check.
	Denied   []string
	Warnings []string
	// MCPCalls are the agents' calls to the user's MCP servers, oldest first.
	MCPCalls []MCPCall

	Calling
	Planning
	Steering
	Work
	Verification
	Reviewing
	Wording
	Delivery
	// Undo is the taking back of the landing, once that has begun.
	Undo *Undo

	counted         bool
	beforeEdit      savedStatus
	beforeRejection savedStatus
}

// A savedStatus is what a run returns to when the person opens the candidate
// and changes nothing, or takes back a rejection.
type savedStatus struct {
	status     Status
	fault      *fault.Error
	acceptance *Accepted
	asking     bool
}

// setRunning puts the run back to work, which withdraws any acceptance.
func (s *State) setRunning() {
	s.Status = StatusRunning
	s.Fault = nil
	s.Acceptance = nil
}

// startRound puts the run back to work, and forgets how its last round ended.
func (s *State) startRound() {
	s.Calling.startRound()
	s.Work.startRound()
	s.Delivery.startRound()
	s.messageSentBack = false
	s.setRunning()
	// An edit that is still open must not bring the acceptance back.
	s.beforeEdit = savedStatus{status: s.Status}
}

// moveToBase gives the run another base, on which nothing has been checked or reviewed yet.
func (s *State) moveToBase(base repo.Base) {
	s.Terms.Base = base
	s.Prepared = false
	s.Verification.dropResults()
	s.Reviewing.dropResults()
}

// requireOpen refuses once the run has been rejected or has begun to land.
func (s State) requireOpen() error {
	switch {
	case s.Status == StatusRejected:
		return fault.New(fault.WrongState, "run %s is already rejected", s.Run).ThenDo(fault.VerbRestore.On(s.Run))
	case s.Status == StatusLanded:
		return fault.New(fault.WrongState, "run %s is already %s", s.Run, s.Status).ThenDo(fault.VerbStatus.On(s.Run))
	case s.Landing != nil:
		return fault.New(fault.WrongState, "run %s was interrupted while it landed", s.Run).
			ThenDo(fault.VerbResume.On(s.Run))
	}
	return nil
}

// readOnlyFault is the refusal to change the code in a run that is a question or a review.
func (s State) readOnlyFault() error {
	return fault.New(fault.WrongState, "run %s is a %s, and makes no change", s.Run, s.Terms.Kind).
		Then(`landrail run "what to change"`)
}
