package run_test

import (
	"testing"

	"github.com/landrail/landrail/internal/run"
)

func TestOnlyAPersonEndsTheWaitForAnAnswer(t *testing.T) {
	always(t, func() func(*world, run.State, run.Event) bool {
		open, openAtRejection := false, false
		return func(w *world, before run.State, event run.Event) bool {
			switch e := event.(type) {
			case run.Called:
				open = open || e.Question != ""
			case run.Answered:
				if !open || e.Text == "" || w.state.Exchanges[len(w.state.Exchanges)-1].Answer != e.Text {
					w.Fatalf("the answer %q left %+v; a question was open: %v", e.Text, w.state.Exchanges, open)
				}
				open = false
			case run.Revised, run.Accepted, run.Restored:
				open = false
			case run.Rejected:
				open, openAtRejection = false, open
			case run.Reinstated:
				open = openAtRejection
			case run.Saved:
				if before.Pending.Agent == "" && before.Candidate.Tree != w.state.Candidate.Tree {
					open = false
				}
			case run.Began:
				if open && e.Step.Role() != "" {
					w.Fatalf("%s began while a question was open", e.Step.Kind)
				}
			case run.Resumed:
				return open
			}
			return false
		}
	})
}

func TestQuestionsAreFewAndNeverAJudges(t *testing.T) {
	always(t, func() func(*world, run.State, run.Event) bool {
		return func(w *world, before run.State, event run.Event) bool {
			called, _ := event.(run.Called)
			if len(w.state.Exchanges) > run.MaxQuestions {
				w.Fatalf("%d questions", len(w.state.Exchanges))
			}
			if called.Question != "" && before.Pending.Kind != run.Implement && before.Pending.Kind != run.Plan {
				w.Fatalf("a question came of the step %s", before.Pending.Kind)
			}
			return called.Question != ""
		}
	})
}

func TestAQuestionLeavesTheWorkOwed(t *testing.T) {
	always(t, func() func(*world, run.State, run.Event) bool {
		return func(w *world, before run.State, _ run.Event) bool {
			after := w.state
			if len(after.Exchanges) == len(before.Exchanges) {
				return false
			}
			if after.Plan != before.Plan || after.WorkItem != before.WorkItem || after.Fixes != before.Fixes || after.Stalled != before.Stalled {
				w.Fatalf("a question took the run from\n%+v\nto\n%+v", before, after)
			}
			return true
		}
	})
}
