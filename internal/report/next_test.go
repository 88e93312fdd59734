package report

import (
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

func TestNextCommandFollowsTheState(t *testing.T) {
	for want, arrange := range map[string]func(*run.State){
		"landrail logs 7 -f":                     func(s *run.State) { s.Status = run.StatusRunning },
		"landrail accept 7":                      func(s *run.State) { s.Status = run.StatusReady },
		"landrail accept 7 --tree new":           func(s *run.State) { s.Status, s.Shown = run.StatusReady, []string{"old"} },
		"landrail land 7 --commit":               func(*run.State) {},
		"landrail land 7 --apply":                func(s *run.State) { s.Terms.Base.Dirty = true },
		"landrail land 7 --commit --branch NAME": func(s *run.State) { s.Terms.Base.Branch = "" },
		"landrail resume 7":                      func(s *run.State) { s.Landing = &run.Landing{} },
		"":                                       func(s *run.State) { s.Status = run.StatusRejected },
	} {
		s := change()
		s.Status, s.Candidate.Tree = run.StatusAccepted, "new"
		arrange(&s)
		equal(t, NextCommand(s), want)
	}
}

func change() run.State {
	var s run.State
	s.Run = "7"
	s.Terms.Kind = run.KindChange
	s.Terms.Base.Branch = "main"
	return s
}

func TestAStoredFaultHasAnActionOnlyIfItsTextAgrees(t *testing.T) {
	for next, want := range map[string]fault.Verb{
		"landrail revise 7 NOTE": fault.VerbRevise, // the decider halts this run, which changed nothing
		"landrail resume 7":      fault.VerbResume,
		"git fsck":               "",
	} {
		s := change()
		s.Prepared = true
		s.Status, s.Fault = run.StatusFailed, &fault.Error{Code: fault.NoChange, Next: next}
		r := Of(s, Files{})
		var got fault.Verb
		if action := r.NextAction(); action != nil {
			got = action.Verb
		}
		equal(t, r.Next, next)
		equal(t, got, want)
	}
}

func TestARefusalCarriesItsAction(t *testing.T) {
	r := ready()
	r.Refuse(fault.New(fault.BaseMoved, "main has moved").ThenDo(fault.VerbLand.On("7", "--commit", "--rebase")))
	equal(t, r.Fault().Action.Has("--rebase"), true)
	r.Next = "landrail status 8"
	equal(t, r.Fault().Action, nil)
}
