package runs

import (
	"cmp"
	"context"

	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// A lateCount is a count of the user's uncommitted files that goes on beside other work.
type lateCount struct {
	wait func() (int, error) // nil until one has begun
	// survey is the other look at the checkout, which a run that starts at once need not repeat.
	survey *toolchain.Survey
}

// ProposeConfined is Propose and then Confine. It is quicker than the two, since git
// looks for uncommitted files while the sandbox is tried. In a large checkout, git may go on
// looking after that. The terms then say Uncounted, and Start records the count.
func (svc *Service) ProposeConfined(ctx context.Context, request Request) (Draft, error) {
	request.count = &lateCount{}
	draft, err := svc.Propose(ctx, request)
	if err == nil {
		draft, err = svc.Confine(ctx, draft)
	}
	if request.count.wait == nil {
		return draft, err
	}
	if err == nil && request.Foreground && mayCountLate(draft.Terms) {
		draft.Terms.Uncounted, draft.count = true, request.count
		return draft, nil
	}
	var countErr error
	draft.Terms.Base.Uncommitted, countErr = request.count.wait()
	return draft, cmp.Or(err, countErr)
}

// mayCountLate reports whether the count is slow, and the run is a single change that this process works on at once.
func mayCountLate(terms run.Terms) bool {
	return terms.Kind == run.KindChange && terms.After == "" && terms.Team == "" && !terms.Stack &&
		workspace.IsLarge(terms.Root)
}
