package history

import (
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// ofFollowUp returns the prospect of a follow-up, whose branch may lack what others pushed to the request, and may
// even be gone. It returns false if the run is to be compared with its branch as any other is.
func (f *forecast) ofFollowUp(ctx context.Context, s run.State) (report.Prospect, bool) {
	if !s.StandsOnRequest() {
		return report.Prospect{}, false
	}
	up := s.Terms.FollowUp
	tip, exists := f.tips[s.Terms.Base.Branch]
	behind := !exists || tip.Commit == up.Head.Commit
	if !behind && f.open(ctx) {
		fork, err := f.store.Fork(ctx, tip, up.Head)
		behind = err == nil && fork.Commit == tip.Commit
	}
	switch {
	case behind:
		return report.Prospect{Merge: report.MergeCurrent}, true
	case up.Merges != "": // a merge commit cannot be moved onto the person's new commits
		return report.Prospect{Instead: fault.VerbReject.On(s.Run)}, true
	}
	return report.Prospect{}, false
}
