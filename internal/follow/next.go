package follow

import "github.com/landrail/landrail/internal/base/fault"

// A Step changes something outside the journal. It may be asked for again after a crash, so whoever performs it
// first looks whether it has been done.
type Step struct {
	Kind  StepKind `json:"kind"`
	Round int      `json:"round"`
	// Comment is the id of the comment to answer.
	Comment string `json:"comment,omitempty"`
}

// A StepKind says what a step does.
type StepKind string

// The kinds of step.
const (
	Launch StepKind = "launch" // Start the round's run.
	Answer StepKind = "answer" // Reply to one comment.
)

// Due returns the step to take now, if there is one.
func (s State) Due() (step Step, found bool) {
	if open := s.Open(); open > 0 && s.Round(open).Run == "" {
		return Step{Kind: Launch, Round: open}, true
	}
	for i, round := range s.Rounds {
		for _, comment := range round.Comments {
			if round.Outcome == Pushed && !s.answered(comment.ID) {
				return Step{Kind: Answer, Round: i + 1, Comment: comment.ID}, true
			}
		}
	}
	return Step{}, false
}

// Next returns Began with the step that is due, or Halted.
func Next(s State) Event {
	if step, found := s.Due(); found {
		return Began{Step: step}
	}
	return Halted{}
}

// Halt returns the event for work that an error or an interrupt ends.
func Halt(_ State, cause error) Event { return Halted{Fault: fault.From(cause)} }
