package follow

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/landrail/landrail/internal/base/codec"
	"github.com/landrail/landrail/internal/base/fault"
)

// An Event is one stored fact about following a request.
type Event interface {
	allowed(State) bool
	fold(*State)
}

// Kinds gives each event the name under which the journal stores it.
var Kinds = codec.Kinds[Event]{
	"follow.started":  Started{},
	"follow.noticed":  Noticed{},
	"follow.began":    Began{},
	"follow.launched": Launched{},
	"follow.ended":    Ended{},
	"follow.answered": Answered{},
	"follow.resumed":  Resumed{},
	"follow.halted":   Halted{},
}

// Apply returns the state that an event leads to, and leaves s as it is.
func Apply(s State, event Event) State {
	s.Rounds = slices.Clone(s.Rounds)
	event.fold(&s)
	return s
}

// Admit refuses an event that may not come next.
func Admit(s State, event Event) error {
	if !event.allowed(s) {
		return fmt.Errorf("event %T is out of order in following run %s", event, s.Origin)
	}
	return nil
}

// Started is the first event.
type Started struct {
	Origin string `json:"origin"`
	Key    string `json:"key"`
}

func (Started) allowed(s State) bool { return s.Origin == "" }

func (e Started) fold(s *State) { s.Origin, s.Key = e.Origin, e.Key }

// Noticed opens a round for fresh feedback.
type Noticed struct {
	Feedback Feedback `json:"feedback"`
}

func (e Noticed) allowed(s State) bool {
	return s.Origin != "" && s.Open() == 0 && !e.Feedback.Empty() && reflect.DeepEqual(s.Fresh(e.Feedback), e.Feedback)
}

func (e Noticed) fold(s *State) {
	s.Rounds = append(s.Rounds, Round{Feedback: e.Feedback})
	s.Working = true
}

// Began records the intent to perform a step.
type Began struct {
	Step Step `json:"step"`
}

func (e Began) allowed(s State) bool {
	due, found := s.Due()
	return found && due == e.Step
}

func (e Began) fold(s *State) { s.Pending = &e.Step }

// Launched names the run of the open round.
type Launched struct {
	Run string `json:"run"`
}

func (e Launched) allowed(s State) bool {
	return e.Run != "" && s.Open() > 0 && s.Round(s.Open()).Run == ""
}

func (e Launched) fold(s *State) {
	s.Rounds[s.Open()-1].Run = e.Run
	s.Pending = nil
}

// Ended closes a round. A run that was given up can be restored, so any round with a run can still become Pushed.
type Ended struct {
	Round   int     `json:"round"`
	Outcome Outcome `json:"outcome"`
}

func (e Ended) allowed(s State) bool {
	if e.Round < 1 || e.Round > len(s.Rounds) {
		return false
	}
	switch round := s.Round(e.Round); e.Outcome {
	case Pushed:
		return round.Run != "" && round.Outcome != Pushed
	case Dropped:
		return round.Run != "" && round.Outcome == ""
	case Void:
		return round.Outcome == ""
	}
	return false
}

func (e Ended) fold(s *State) {
	s.Rounds[e.Round-1].Outcome = e.Outcome
	s.Pending = nil
}

// Answered means that the pending step's comment has its reply, or is gone.
type Answered struct{}

func (Answered) allowed(s State) bool { return s.Pending != nil && s.Pending.Kind == Answer }

func (Answered) fold(s *State) {
	round := &s.Rounds[s.Pending.Round-1]
	round.Answered = append(slices.Clip(round.Answered), s.Pending.Comment)
	s.Pending = nil
}

// Resumed takes up the steps that are due.
type Resumed struct{}

func (Resumed) allowed(s State) bool { return s.Origin != "" }

func (Resumed) fold(s *State) { s.Working = true }

// Halted means that no step is due, or with a Fault that one failed.
type Halted struct {
	Fault *fault.Error `json:"fault,omitempty"`
}

func (Halted) allowed(s State) bool { return s.Origin != "" }

func (e Halted) fold(s *State) { s.Working, s.Pending, s.Fault = false, nil, e.Fault }
