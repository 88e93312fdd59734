package run

import (
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
)

// MaxQuestions is how often a run may halt for an agent's question.
const MaxQuestions = 3

// An Exchange is an agent's question, with the person's answer once there is one.
type Exchange struct {
	Agent, Question string
	// Answer is "" while the question is open, and if the person continued without one.
	Answer string
}

// MayAsk reports whether the pending call may leave a question for the person.
func (s State) MayAsk() bool {
	return s.Pending != nil && stepKinds[s.Pending.Kind].mayAsk && len(s.Exchanges) < MaxQuestions
}

// OpenQuestion returns the exchange that waits for its answer, or nil.
func (c Calling) OpenQuestion() *Exchange {
	if !c.asking {
		return nil
	}
	return new(c.Exchanges[len(c.Exchanges)-1])
}

// ask opens a question in place of a call's outcome. The work item stays, so continuing
// with it does not count as another fix, and an unchanged tree does not count as a stall.
func (c *Calling) ask(agentName, question string) {
	c.Exchanges = appended(c.Exchanges, Exchange{Agent: agentName, Question: question})
	c.asking = true
}

func (s State) awaitAnswer() Event {
	open := s.OpenQuestion()
	return Halted{
		Status: StatusWaiting,
		Fault: fault.New(fault.AnswerNeeded, "%s has a question\n%s", open.Agent, open.Question).
			ThenDo(fault.VerbMailAnswer.On(s.Run).WithInput("TEXT")),
	}
}

// Answered is a person's answer to the open question.
type Answered struct {
	Text string `json:"text"`
}

func (e Answered) admit(s State) error {
	if err := s.requireOpen(); err != nil {
		return err
	}
	switch {
	case !s.asking:
		return fault.New(fault.WrongState, "no question of run %s waits for an answer", s.Run).
			ThenDo(fault.VerbMailSend.On(s.Run).WithInput("TEXT"))
	case e.Text == "":
		return outOfOrder(e)
	}
	return nil
}

func (e Answered) fold(s *State) {
	s.Exchanges = slices.Clone(s.Exchanges)
	s.asking = false
	s.Exchanges[len(s.Exchanges)-1].Answer = e.Text
}

func (e Answered) trees(treeMap) Event { return e }
