package run

import (
	"slices"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
)

// measuring returns a run whose baseline has begun, and the outcome in which a fixture cures its check.
func measuring() (State, Checked) {
	s := State{Run: "1", Status: StatusRunning, Prepared: true, Pending: &Step{Kind: Baseline}}
	s.Terms.Checks = []config.Check{{Run: "make test"}}
	return s, Checked{
		Results: []check.Result{{Command: "make test", Status: check.NotStarted, Cured: true}},
		Needs:   []check.Need{{Kind: check.Fixture, Name: "a.pem", Digest: "1"}},
	}
}

func TestNeedsAreAskedAboutBeforeAnythingElse(t *testing.T) {
	s, checked := measuring()
	s = Apply(s, checked)
	halt, _ := Next(s).(Halted)
	if halt.Status != StatusWaiting || halt.Fault.Code != fault.CheckEnvironment || halt.Fault.Next != "landrail allow 1" {
		t.Fatalf("got %+v", Next(s))
	}
	s = Apply(s, halt)
	if !slices.Equal(s.Choices(), []Choice{Allow, Deny}) {
		t.Errorf("the choices are %q", s.Choices())
	}
	if allowed := Apply(s, Decided{Choice: Allow}); allowed.Baseline != nil {
		t.Error("the red baseline still counts after an allowance")
	}
	if denied := Apply(s, Decided{Choice: Deny}); denied.Baseline == nil || len(denied.Needs()) > 0 {
		t.Error("a denial did not settle the question")
	}
}

func TestWorkerMayFindNeedsButAllowsNothing(t *testing.T) {
	s, checked := measuring()
	if !ByWorker(s, checked) {
		t.Error("a worker may not report needs")
	}
	checked.Allowed = checked.Needs
	if ByWorker(s, checked) || ByWorker(s, Decided{Choice: Allow}) {
		t.Error("a worker may allow")
	}
}
