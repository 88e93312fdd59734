package run

import (
	"cmp"
	"fmt"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
)

// maxAnswerAttempts is how often a role is asked for a usable answer.
const maxAnswerAttempts = 2

// Calling is the part of a [State] about calls to agents, whatever their role.
type Calling struct {
	// Failure is a failed call that has not been dealt with yet.
	Failure *CallFailure
	// BackOffs counts the pauses since the last call that worked.
	BackOffs int
	// OutOfQuota lists the agents that have hit their quota, each until one of its calls works.
	OutOfQuota []string
	Switches   []Switched
	// Unusable says what was wrong with each answer to the current prompt.
	Unusable []string
	// Exchanges are the agents' questions to the person, oldest first.
	Exchanges []Exchange

	// asking means that the last exchange waits for its answer.
	asking bool
	// ended is the end of an implementer's call, held until its edits are saved.
	ended *endedCall
}

type endedCall struct {
	step Step
	Called
}

// clearFailure lets the failed call be tried again, with a full set of pauses.
func (c *Calling) clearFailure() {
	c.Failure = nil
	c.BackOffs = 0
}

// startRound forgets how the last call ended, and closes any open question.
func (c *Calling) startRound() {
	c.clearFailure()
	c.Unusable = nil
	c.ended = nil
	c.asking = false
}

// Called is the end of a call to an agent, however it ended. An implementer's call is
// recorded before its edits are saved, so that a crash in between costs no second call.
type Called struct {
	Outcome     agent.Outcome   `json:"outcome"`
	Interrupted bool            `json:"interrupted,omitempty"`
	Took        config.Duration `json:"took"`
	Transcript  check.Log       `json:"transcript,omitzero"`
	Plan        *agent.Plan     `json:"plan,omitempty"`
	Verdict     *agent.Verdict  `json:"verdict,omitempty"`
	// Seat says which reviewer of a panel was called.
	Seat *Seat `json:"seat,omitempty"`
	// Exam has the test files that were taken from an examiner's answer.
	Exam []ExamFile `json:"exam,omitempty"`
	// Unusable says why the answer held no Plan or no Verdict.
	Unusable string `json:"unusable,omitempty"`
	// Question is what the agent needs the person to answer before it can continue.
	Question string `json:"question,omitempty"`
	// Heard counts the run's steering notes, from the first, that the implementer was given.
	Heard int `json:"heard,omitempty"`
	// EndedForNote means that the call was interrupted so that the next one could have a steering note.
	EndedForNote bool `json:"ended_for_note,omitempty"`
	// Message is the commit message that the implementer proposed.
	Message string `json:"message,omitempty"`
	// PlanRequest is why the implementer wants a plan before it goes on.
	PlanRequest string `json:"plan_request,omitempty"`
}

func (e Called) admit(s State) error {
	inCall := s.Pending != nil && s.Pending.callsAgent() && s.ended == nil
	if !inCall || !s.awaits(e.Seat) || e.Question != "" && !s.MayAsk() || e.PlanRequest != "" && !s.MayRequestPlan() {
		return outOfOrder(e)
	}
	return nil
}

func (e Called) fold(s *State) {
	step := *s.Pending
	if e.Seat != nil {
		step = step.For(*e.Seat)
	}
	s.Spend.Time += time.Duration(e.Took)
	if cost := e.Outcome.Usage.CostUSD; cost != nil {
		s.Spend.CostUSD += *cost
		if !e.Outcome.Usage.Partial {
			s.Spend.Unpriced--
		}
	}
	s.Denied = union(s.Denied, e.Outcome.Denied...)
	for _, warning := range e.Outcome.Warnings {
		s.Warnings = union(s.Warnings, step.Agent+": "+warning)
	}
	if e.Seat != nil {
		s.endSeat(e)
		return
	}
	if step.edits() {
		s.ended = &endedCall{step: step, Called: e}
		return
	}
	s.Pending = nil
	s.applyOutcome(step, e)
}

func (e Called) trees(treeMap) Event { return e }

// admitCall says why a running run may not begin a step that calls an agent, or returns nil.
func (s State) admitCall(step Step) error {
	if s.asking {
		return fmt.Errorf("run %s waits for an answer", s.Run)
	}
	seated := len(step.Seats) > 0 && step.Kind == Review && storedAlike(s.nextForReview(), Began{Step: step})
	if !seated && (len(step.Seats) > 0 || step.Agent != s.pick(step.Role())) {
		return fmt.Errorf("%s is not the %s of run %s", step.Agent, step.Role(), s.Run)
	}
	if spent := s.exhausted(step); spent != nil {
		return spent
	}
	return nil
}

// applyOutcome records the question, the failure or the answer that a call ended with.
func (s *State) applyOutcome(step Step, e Called) {
	switch failure := e.Outcome.Failure; {
	case e.Question != "":
		s.ask(step.Agent, e.Question)
	case e.Interrupted:
		// The step is still to be done, so Next begins it again.
	case failure != nil:
		s.Failure = &CallFailure{Step: step, Failure: *failure}
		if failure.Class == agent.Quota {
			s.OutOfQuota = union(s.OutOfQuota, step.Agent)
		}
	default:
		s.BackOffs = 0
		s.OutOfQuota = without(s.OutOfQuota, step.Agent)
		if s.applyAnswer(step, e) {
			s.Unusable = nil
		} else {
			s.Unusable = appended(s.Unusable, e.Unusable)
			s.forgoRequestedPlan(step)
		}
	}
}

// applyAnswer records the answer of a call that worked, and reports whether it was usable.
func (s *State) applyAnswer(step Step, e Called) bool {
	switch {
	case e.PlanRequest != "":
		s.requestPlan(step.Agent, e.PlanRequest)
	case step.Kind == Implement:
		s.heard = max(s.heard, e.Heard)
		s.ProposedMessage = cmp.Or(e.Message, s.ProposedMessage)
		s.finishWork(*step.WorkItem, e.Outcome.Answer)
	case step.Kind == Answer && e.Unusable == "":
		s.Answer = e.Outcome.Answer
		s.Summary = e.Outcome.Answer
	case step.Kind == Plan && e.Plan != nil:
		s.Plan = &Planned{Plan: *e.Plan, Agent: step.Agent}
	case step.Kind == Advise && e.Verdict != nil && s.Plan != nil:
		s.addAdvice(s.reviewed(step, *e.Verdict))
	case step.Kind == Examine && len(e.Exam) > 0:
		s.Exam = &Exam{Agent: step.Agent, Files: e.Exam}
	case step.Kind == Review && e.Verdict != nil:
		s.addReview(s.reviewed(step, *e.Verdict))
	default:
		return false
	}
	return true
}

// consult begins a read-only call. If the role has given too many unusable
// answers, it halts the run with code instead.
func (s State) consult(kind StepKind, code fault.Code, wanted string) Event {
	step := Step{Kind: kind, Tree: s.Candidate.Tree}
	if n := len(s.Unusable); n >= maxAnswerAttempts {
		return fail(fault.New(code, "the %s gave no usable %s, twice: %s", step.Role(), wanted, s.Unusable[n-1]).
			ThenDo(fault.VerbResume.On(s.Run)))
	}
	step.Agent = s.pick(step.Role())
	return s.begin(step)
}
