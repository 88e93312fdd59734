package runs

import (
	"cmp"
	"context"
	"os"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// takeBase fills in where the run starts. Uncommitted files are only marked as
// wanted, since reading them into the store is a write.
func (svc *Service) takeBase(ctx context.Context, terms *run.Terms, request Request) error {
	wantsFiles := request.Dirty || request.InPlace
	switch {
	case request.On != "":
		return svc.takeLower(ctx, terms, request)
	case terms.Base.Plain && (request.Base != "" || terms.Kind == run.KindReview):
		return fault.New(fault.NotARepository, "%s is not in a git repository, so it has no commits", terms.Root).
			Then("landrail run --init-repo GOAL")
	case terms.Base.Plain:
		terms.Base.Dirty = true
		return workspace.CheckFolder(terms.Root, terms.View.Dependencies)
	case wantsFiles && request.Base != "":
		return fault.New(fault.Usage, "--dirty and --in-place start from your checkout, so they cannot go with --base").
			Then("landrail run --help")
	}
	ws, err := svc.Workspace(ctx, *terms)
	if err != nil {
		return err
	}
	if err := ws.CheckRoot(); err != nil {
		return err
	}
	if terms.Kind == run.KindReview {
		terms.Base, terms.Head, err = underReview(ctx, ws, request)
		return err
	}
	if request.count != nil && !wantsFiles {
		terms.Base, request.count.wait, err = ws.ResolveUncounted(ctx, request.Base)
		return err
	}
	terms.Base, err = ws.Resolve(ctx, request.Base)
	terms.Base.Dirty = wantsFiles && terms.Base.Uncommitted > 0
	return err
}

// ViewOf says what a run sees of the repository at root.
func ViewOf(root string, file config.RepoFile) repo.View {
	return surveyedView(toolchain.NewSurvey(os.DirFS(root)), file)
}

func surveyedView(survey *toolchain.Survey, file config.RepoFile) repo.View {
	view := repo.View{
		Rules:        file.Ignore,
		Dependencies: file.Dependencies,
		ChecksRead:   file.ChecksRead,
		History:      file.History,
	}
	if view.Dependencies == nil {
		view.Dependencies = survey.Dependencies()
	}
	return view
}

// ReviewGoal stands in for the goal of a branch whose author gave none.
const ReviewGoal = "Review this branch. Its purpose was not stated, " +
	"so judge the change by what it evidently sets out to do."

// underReview returns the commit to review, and where it left its base. A ref
// that holds nothing beyond the default branch can only be meant as the base.
func underReview(ctx context.Context, ws *workspace.Repo, request Request) (base, head repo.Base, err error) {
	if head, err = ws.Resolve(ctx, request.Head); err != nil {
		return base, head, err
	}
	if request.Base == "" {
		base, err = ws.Trunk(ctx)
	} else {
		base, err = ws.Resolve(ctx, request.Base)
	}
	if err == nil {
		base, err = ws.Fork(ctx, base, head)
	}
	switch {
	case err != nil, base.Tree != head.Tree:
		return base, head, err
	case request.Base == "" && request.Head != "":
		return underReview(ctx, ws, Request{Base: request.Head})
	}
	return base, head, fault.New(fault.InvalidInput,
		"%s has no committed change beyond %s",
		cmp.Or(head.Branch, "HEAD"), cmp.Or(request.Base, "the default branch")).
		Then("landrail review --base REF")
}
