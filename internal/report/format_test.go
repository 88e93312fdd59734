package report

import (
	"testing"

	"github.com/landrail/landrail/internal/run"
)

func TestUnsavedEditsAreNotCalledNoChange(t *testing.T) {
	for state, want := range map[run.Status]string{
		run.StatusRunning:  "nothing saved yet",
		run.StatusStopped:  "nothing saved yet",
		run.StatusRejected: "no change",
	} {
		equal(t, Summarize(&Report{Kind: run.KindChange, State: state}, SummaryOptions{}).Size, want)
	}
}
