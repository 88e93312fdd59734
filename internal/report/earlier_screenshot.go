package report

import (
	"slices"

	"github.com/landrail/landrail/internal/run"
)

// EarlierScreenshot returns a picture of a check's scenario to set beside that of a candidate, and the tree that it
// shows: the base if possible, or else the other candidate that was checked last. The tree is "" if there is none.
func (f Files) EarlierScreenshot(s run.State, candidate string, check int, scenario string) (Screenshot, string) {
	rounds := slices.Clone(s.Checked)
	if s.Baseline != nil && !s.Baseline.Cached { // a cached baseline's files are another run's
		rounds = append(rounds, *s.Baseline)
	}
	for _, round := range slices.Backward(rounds) {
		if round.Tree == candidate || round.Mixed || check >= len(round.Results) {
			continue
		}
		for _, shot := range f.screenshots(s.Run, round.Results[check]) {
			if shot.Scenario == scenario {
				return shot, round.Tree
			}
		}
	}
	return Screenshot{}, ""
}
