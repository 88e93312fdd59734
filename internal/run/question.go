package run

import (
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
)

// MaxQuestions is how often a run may halt for an agent's question.
const MaxQuestions = 3

// An Exchange is an agent's question, and what the person said to it.
type Exchange struct {
	Agent, Question string
	// Answer is "" while the question is open, and if the person went on without one.
	Answer string
}

// Answered is a person's answer to the open question.
type Answered struct {
	Text string `json:"text"`
}

// MayAsk reports whether the pending call may leave a question. A role that
// judges may not, so that no verdict is ever set aside for one.
func (s State) MayAsk() bool {
	return s.Pending != nil && (s.Pending.Kind == Implement || s.Pending.Kind == Plan) &&
		len(s.Exchanges) < MaxQuestions
}

// OpenQuestion returns the exchange that waits for its answer, or nil.
func (s State) OpenQuestion() *Exchange {
	if !s.asking {
		return nil
	}
	return new(s.Exchanges[len(s.Exchanges)-1])
}

// ask sets the rest of a call's outcome aside. The task stays owed, so going on
// with it is no new fix, and an unchanged tree is no stall.
func (s *State) ask(step Step, question string) {
	s.Exchanges, s.asking = appended(s.Exchanges, Exchange{Agent: step.Agent, Question: question}), true
}

func (s State) awaitAnswer() Event {
	open := s.OpenQuestion()
	return Halted{
		Status: StatusWaiting,
		Fault: fault.New(fault.AnswerNeeded, "%s has a question\n%s", open.Agent, open.Question).
			Then("landrail mail answer %s TEXT", s.Run),
	}
}

func (s State) admitAnswer(e Answered) error {
	switch {
	case s.open() != nil:
		return s.open()
	case !s.asking:
		return fault.New(fault.WrongState, "no question of run %s waits for an answer", s.Run).
			Then("landrail mail send %s TEXT", s.Run)
	case e.Text == "":
		return outOfOrder(e)
	}
	return nil
}

func (e Answered) fold(s *State) {
	s.Exchanges, s.asking = slices.Clone(s.Exchanges), false
	s.Exchanges[len(s.Exchanges)-1].Answer = e.Text
}
