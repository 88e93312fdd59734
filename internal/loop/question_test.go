package loop_test

import (
	"testing"

	"github.com/landrail/landrail/internal/loop"
)

func TestOnlyAPersonEndsTheWaitForAnAnswer(t *testing.T) {
	always(t, func() func(*world, loop.State, loop.Event) bool {
		open, openAtRejection := false, false
		return func(w *world, before loop.State, event loop.Event) bool {
			switch e := event.(type) {
			case loop.Called:
				open = open || e.Question != ""
			case loop.Answered:
				if !open || e.Text == "" || w.state.Exchanges[len(w.state.Exchanges)-1].Answer != e.Text {
					w.Fatalf("the answer %q left %+v; a question was open: %v", e.Text, w.state.Exchanges, open)
				}
				open = false
			case loop.Revised, loop.Accepted, loop.Restored:
				open = false
			case loop.Rejected:
				open, openAtRejection = false, open
			case loop.Reinstated:
				open = openAtRejection
			case loop.Saved:
				if before.Pending.Agent == "" && before.Candidate.Tree != w.state.Candidate.Tree {
					open = false
				}
			case loop.Began:
				if open && e.Step.Role() != "" {
					w.Fatalf("%s began while a question was open", e.Step.Kind)
				}
			case loop.Resumed:
				return open
			}
			return false
		}
	})
}

func TestQuestionsAreFewAndNeverAJudges(t *testing.T) {
	always(t, func() func(*world, loop.State, loop.Event) bool {
		return func(w *world, before loop.State, event loop.Event) bool {
			called, _ := event.(loop.Called)
			if len(w.state.Exchanges) > loop.MaxQuestions {
				w.Fatalf("%d questions", len(w.state.Exchanges))
			}
			if called.Question != "" && before.Pending.Kind != loop.Implement && before.Pending.Kind != loop.Plan {
				w.Fatalf("a question came of the step %s", before.Pending.Kind)
			}
			return called.Question != ""
		}
	})
}

func TestAQuestionLeavesTheWorkOwed(t *testing.T) {
	always(t, func() func(*world, loop.State, loop.Event) bool {
		return func(w *world, before loop.State, _ loop.Event) bool {
			after := w.state
			if len(after.Exchanges) == len(before.Exchanges) {
				return false
			}
			if after.Plan != before.Plan || after.Task != before.Task || after.Fixes != before.Fixes || after.Stalled != before.Stalled {
				w.Fatalf("a question took the run from\n%+v\nto\n%+v", before, after)
			}
			return true
		}
	})
}
