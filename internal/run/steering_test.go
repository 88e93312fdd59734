package run_test

import (
	"slices"
	"testing"

	"github.com/landrail/landrail/internal/run"
)

func TestNoOrderOfEventsPassesOverASteeringNote(t *testing.T) {
	always(t, func() func(*world, run.State, run.Event) bool {
		return func(w *world, before run.State, _ run.Event) bool {
			if before.Status != run.StatusRunning || before.Terms.Kind != run.KindChange {
				return false
			}
			steered := run.Apply(before, run.Steered{Note: "steer"})
			switch next := run.Next(steered).(type) {
			case run.Halted:
				if next.Status == run.StatusReady {
					w.Fatalf("the run became ready with an open note")
				}
			case run.Began:
				if next.Step.Kind == run.Review {
					w.Fatalf("the review began with an open note")
				}
				after := run.Apply(steered, next)
				if after.Fixes != before.Fixes || !slices.Contains(after.Notes, "steer") {
					w.Fatalf("the note took a fix, or is not part of the goal")
				}
				return next.Step.WorkItem != nil && next.Step.WorkItem.Reason == run.ForSteering
			}
			return false
		}
	})
}
