// Package landing brings an accepted candidate into the user's repository.
package landing

import (
	"cmp"
	"context"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// A Service lands runs for one request.
type Service struct {
	*state.Request
	Runs     *runs.Service
	Follower Follower
}

// A job is a held run that is being landed.
type job struct {
	*runs.Held
	svc *Service
}

// A Request names each action that may be taken. With none, Land only
// says what it would do.
type Request struct {
	Commit, Rebase, Apply, Push, PullRequest bool
	PullOptions

	Branch  string
	Message string
	// Interactive lets a signer or a push ask on the terminal.
	Interactive bool

	// start is where a new branch starts, if not at the run's base.
	start *repo.Base
}

// Land brings an accepted candidate into the user's repository.
func (svc *Service) Land(
	ctx context.Context,
	id string,
	request Request,
	progress runs.Progress,
) (*report.Report, error) {
	if request.Commit || request.Apply {
		turn, err := svc.takeTurn(ctx, id, progress)
		if err != nil {
			return nil, err
		}
		defer turn.Close()
	}
	var notices []string
	change := runs.Change{Name: "land", Options: runs.Options{Progress: progress}}
	report, err := svc.Runs.Change(ctx, id, change, func(claimed *runs.Held) (err error) {
		h := &job{Held: claimed, svc: svc}
		if err := h.RefuseOverEdits(ctx); err != nil {
			return err
		}
		if begun := h.State().Landing; begun != nil && request.namesBranch() {
			request.Branch = begun.Branch
		}
		if request.differsFrom(h.State()) {
			if err := h.giveUpLanding(ctx); err != nil {
				return err
			}
		}
		repo := h.Checkout(request.Interactive)
		if err := request.check(h.State()); err != nil {
			return err
		}
		if !request.Commit && !request.Apply && !request.Push && !request.PullRequest {
			if notices, err = preview(ctx, h.State(), repo); err != nil {
				return err
			}
			more, err := h.previewMessage(ctx, repo)
			notices = append(notices, more...)
			return err
		}
		if notices, err = h.land(ctx, repo, request); err != nil {
			return err
		}
		skipped, err := skippedHooks(ctx, repo, request, h.State())
		notices = append(notices, skipped...)
		return err
	})
	if report != nil {
		report.Notices = append(report.Notices, notices...)
	}
	return report, err
}

// namesBranch reports whether the request leaves the name of a new branch to landrail.
func (r Request) namesBranch() bool { return r.Commit && r.PullRequest && r.Branch == "" }

// differsFrom reports whether the request asks for another landing than the one that has begun.
func (r Request) differsFrom(state run.State) bool {
	begun := state.Landing
	switch {
	case begun == nil, !r.Commit && !r.Apply:
		return false
	case r.Rebase, r.Apply != (begun.Commit == ""):
		return true
	}
	return r.Commit &&
		(cmp.Or(r.Branch, state.Terms.Base.Branch) != begun.Branch || r.Message != "" && r.Message != begun.Message)
}

// check refuses flags that do not go together, before any of them acts.
func (r Request) check(state run.State) error {
	if state.Status != run.StatusLanded {
		if err := state.MayLand(); err != nil {
			return err
		}
	}
	usage := func(message, flags string) error {
		return fault.New(fault.Usage, "%s", message).Then("landrail land %s %s", state.Run, flags)
	}
	branch := cmp.Or(r.Branch, state.Terms.Base.Branch)
	if state.Landing != nil {
		branch = state.Landing.Branch
	}
	switch {
	case r.Apply && (r.Commit || r.Push || r.PullRequest):
		return usage(
			"--apply changes only the working files, so it cannot go with --commit, --push or --pull-request",
			"--apply",
		)
	case !r.Commit && (r.Branch != "" || r.Rebase && !r.Apply || r.Message != ""):
		return usage(
			"--branch and --message go with --commit, and --rebase with that or --apply",
			"--commit --branch NAME",
		)
	case state.Terms.Base.Dirty && (r.Commit || r.Push || r.PullRequest):
		return usage("the run started from files that are in no commit, so it can only be applied", "--apply")
	case r.Draft && !r.PullRequest, r.WithUnpushed && !r.Push:
		return usage(
			"--draft goes with --pull-request, and --with-unpushed with --push",
			"--commit --push --pull-request",
		)
	case r.Push && r.namesBranch():
		return nil
	case r.Commit && branch == "":
		return usage("the run did not start from a branch, so name the one to commit on", "--commit --branch NAME")
	case r.PullRequest && !r.Push && state.Remote == "":
		return usage("a pull request needs the commit to be pushed", "--commit --branch NAME --push --pull-request")
	case r.PullRequest && branch == state.Terms.Base.Branch:
		return usage(
			"a pull request needs the commit on a branch of its own",
			"--commit --branch NAME --push --pull-request",
		)
	}
	return nil
}

// land takes each requested action that has not been taken yet, and returns what the person should know.
func (h *job) land(ctx context.Context, repo *land.Repo, request Request) (notices []string, err error) {
	if request.Push || request.PullRequest {
		return h.commitAndPublish(ctx, repo, request)
	}
	return nil, h.executeLanding(ctx, repo, request)
}

// redacted makes an outside program's error fit to store, with a way on.
func (h *job) redacted(err error, next fault.Action) error {
	why := fault.From(err)
	redacted := fault.New(why.Code, "%s", h.Agents.Redactor.String(why.Message))
	if why.Next == "" {
		return redacted.ThenDo(next)
	}
	return redacted.ThenAs(why)
}
