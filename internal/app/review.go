package app

import (
	"cmp"
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo/workspace"
)

// ReviewGoal stands in for the goal of a branch whose author gave none.
const ReviewGoal = "Review this branch. Its purpose was not stated, so judge the change by what it evidently sets out to do."

// underReview returns the commit to review, and where it left its base. A ref
// that holds nothing beyond the default branch can only be meant as the base.
func underReview(ctx context.Context, repo *workspace.Repo, request RunRequest) (base, head workspace.Base, err error) {
	if head, err = repo.Resolve(ctx, request.Head); err != nil {
		return base, head, err
	}
	if request.Base == "" {
		base, err = repo.Trunk(ctx)
	} else {
		base, err = repo.Resolve(ctx, request.Base)
	}
	if err == nil {
		base, err = repo.Fork(ctx, base, head)
	}
	switch {
	case err != nil, base.Tree != head.Tree:
		return base, head, err
	case request.Base == "" && request.Head != "":
		return underReview(ctx, repo, RunRequest{Base: request.Head})
	}
	return base, head, fault.New(fault.InvalidInput, "%s has no committed change beyond %s", cmp.Or(head.Branch, "HEAD"), cmp.Or(request.Base, "the default branch")).
		Then("landrail review --base REF")
}
