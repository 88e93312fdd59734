package loop_test

import (
	"testing"

	"github.com/landrail/landrail/internal/loop"
)

func TestEveryCandidateCanBeRestoredUntilALanding(t *testing.T) {
	always(t, func() func(*world, loop.State, loop.Event) bool {
		had := map[string]bool{}
		return func(w *world, _ loop.State, event loop.Event) bool {
			s := w.state
			if _, saved := event.(loop.Saved); saved && s.Changed() {
				had[s.Candidate.Tree] = true
			}
			if s.Landing != nil || s.Unsaved() {
				return false
			}
			for tree := range had {
				if err := loop.Admit(s, loop.Restored{Candidate: loop.Candidate{Tree: tree}}); err != nil {
					w.Fatalf("%s cannot be restored while the run is %s: %v", tree, s.Status, err)
				}
			}
			return len(had) > 1
		}
	})
}

func TestNoAgentChangesARestoredTreeUnasked(t *testing.T) {
	always(t, func() func(*world, loop.State, loop.Event) bool {
		restored := false
		return func(w *world, _ loop.State, event loop.Event) bool {
			switch e := event.(type) {
			case loop.Restored:
				restored = true
			case loop.Revised, loop.Resumed, loop.Began, loop.Saved:
				_, resumed := e.(loop.Resumed)
				began, _ := e.(loop.Began)
				if began.Step.Kind == loop.Implement || began.Step.Kind == "" && (!resumed || !w.state.Changed()) {
					restored = false // a person's request, or an engine that does not ask Next
				}
			}
			if !restored || w.state.Status != loop.StatusRunning {
				return false
			}
			if next, _ := loop.Next(w.state).(loop.Began); next.Step.Kind == loop.Implement {
				w.Fatalf("the implementer is called for %s", next.Step.Task.Reason)
			}
			regressions, _ := w.state.RedChecks()
			return len(regressions) > 0
		}
	})
}
