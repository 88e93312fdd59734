package runs

import (
	"context"
	"time"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/testmemory"
	"github.com/landrail/landrail/internal/run"
)

// RememberWaiver keeps an accepted run's waiver for its repository, so that the tests which failed on both sides
// need no other. It returns a notice that says what was remembered, or why nothing was.
func (svc *Service) RememberWaiver(ctx context.Context, id string) (string, error) {
	state, err := svc.History.Load(ctx, id)
	if err != nil {
		return "", err
	}
	switch {
	case state.Acceptance == nil || state.Acceptance.Waiver == "":
		return "nothing was remembered, because this run was accepted without a waiver", nil
	case state.Terms.Team != "":
		return "nothing was remembered, because a team's workers do not read the waivers on this machine", nil
	}
	private, err := svc.Workspace(ctx, state.Terms)
	if err != nil {
		return "", err
	}
	memory := testmemory.For(svc.Paths(), private.Dir())
	var waived []check.Test
	_, redOnBase := state.RedChecks()
	for _, result := range redOnBase {
		if result.Changes == nil {
			continue
		}
		if result.Changes.Counts.StillFailing > check.MaxNamed {
			return "the waiver was not remembered in full, because a check has more than " +
				run.Count(check.MaxNamed, "failing test", "failing tests"), nil
		}
		for _, test := range result.Changes.StillFailing {
			if err := memory.Waive(result, test, state.Acceptance.Waiver, time.Now()); err != nil {
				return "", err
			}
			waived = append(waived, test)
		}
	}
	if len(waived) == 0 {
		return "nothing was remembered, because no counted test fails both with and without the change", nil
	}
	notice := "remembered the waiver of " + run.SomeTests(waived, 0) + "; `landrail trust --withdraw` forgets it"
	return notice, svc.Note(ctx, "accept", "tests.waived", map[string]string{"run": state.Run})
}
