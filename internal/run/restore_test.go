package run_test

import (
	"testing"

	"github.com/landrail/landrail/internal/run"
)

func TestEveryCandidateCanBeRestoredUntilALanding(t *testing.T) {
	always(t, func() func(*world, run.State, run.Event) bool {
		had := map[string]bool{}
		return func(w *world, _ run.State, event run.Event) bool {
			s := w.state
			if _, saved := event.(run.Saved); saved && s.Changed() {
				had[s.Candidate.Tree] = true
			}
			if s.Landing != nil || s.Unsaved() {
				return false
			}
			for tree := range had {
				if err := run.Admit(s, run.Restored{Candidate: run.Candidate{Tree: tree}}); err != nil {
					w.Fatalf("%s cannot be restored while the run is %s: %v", tree, s.Status, err)
				}
			}
			return len(had) > 1
		}
	})
}

func TestNoAgentChangesARestoredTreeUnasked(t *testing.T) {
	always(t, func() func(*world, run.State, run.Event) bool {
		restored := false
		return func(w *world, _ run.State, event run.Event) bool {
			switch e := event.(type) {
			case run.Restored:
				restored = true
			case run.Revised, run.Resumed, run.Began, run.Saved:
				_, resumed := e.(run.Resumed)
				began, _ := e.(run.Began)
				if began.Step.Kind == run.Implement || began.Step.Kind == "" && (!resumed || !w.state.Changed()) {
					restored = false // a person's request, or an engine that does not ask Next
				}
			}
			if !restored || w.state.Status != run.StatusRunning {
				return false
			}
			if next, _ := run.Next(w.state).(run.Began); next.Step.Kind == run.Implement {
				w.Fatalf("the implementer is called for %s", next.Step.WorkItem.Reason)
			}
			regressions, _ := w.state.RedChecks()
			return len(regressions) > 0
		}
	})
}
