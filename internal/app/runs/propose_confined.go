package runs

import (
	"cmp"
	"context"
)

// A lateCount is a count of the user's uncommitted files that goes on beside other work.
type lateCount struct {
	wait func() (int, error) // nil until one has begun
}

// ProposeConfined is Propose and then Confine. It is quicker than the two, since git
// looks for uncommitted files while the sandbox is tried.
func (svc *Service) ProposeConfined(ctx context.Context, request Request) (Draft, error) {
	request.count = &lateCount{}
	draft, err := svc.Propose(ctx, request)
	if err == nil {
		draft, err = svc.Confine(ctx, draft)
	}
	if request.count.wait == nil {
		return draft, err
	}
	var countErr error
	draft.Terms.Base.Uncommitted, countErr = request.count.wait()
	return draft, cmp.Or(err, countErr)
}
