package step

import (
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/testfiles"
	"github.com/landrail/landrail/internal/run"
)

// explainMixed adds to the failed result of a mixed run which tests the other side's code turned red,
// and whether they only miss code that it lacks.
func (p *Performer) explainMixed(state run.State, index int, result *check.Result) error {
	output, err := Excerpt(p.deps.Logs, result.Log, unbuiltExcerpt, p.deps.Vault)
	if err != nil {
		return err
	}
	isOld := state.Pending.Kind == run.OldTests
	missesCode := testfiles.UsesNewCode
	if isOld { // There a missing name is as much a break as any other.
		missesCode = testfiles.Unbuilt
	}
	result.Unbuilt = missesCode(output)
	if result.Tests == nil {
		return nil
	}
	tests, err := p.testsOf(*result)
	if err != nil {
		return err
	}
	type key struct{ suite, name string }
	failedOnBase := map[key]bool{}
	if base := state.ResultOnBase(index); !isOld && base.Tests != nil {
		baseTests, err := p.testsOf(base)
		if err != nil {
			return err
		}
		for _, test := range baseTests {
			failedOnBase[key{test.Suite, test.Name}] = test.Status == check.Failed
		}
	}
	var judged, missing []check.Test
	changes := &check.TestChanges{}
	for _, test := range tests {
		named := check.Test{Suite: test.Suite, Name: test.Name, File: test.File, Status: test.Status}
		switch {
		case test.Status != check.Failed:
		case failedOnBase[key{test.Suite, test.Name}]:
			changes.Counts.StillFailing++
		case missesCode(test.Detail), test.Detail == "" && result.Unbuilt:
			missing = append(missing, named)
		default:
			judged = append(judged, named)
		}
	}
	if len(judged) > 0 {
		result.Unbuilt = false
	} else if len(missing) > 0 || len(result.Tests.Unbuilt) > 0 {
		result.Unbuilt, judged = true, missing
	}
	changes.NewlyFailing, changes.Counts.NewlyFailing = judged[:min(len(judged), check.MaxNamed)], len(judged)
	result.Changes = changes
	return nil
}
