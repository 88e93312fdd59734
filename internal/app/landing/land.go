// Package landing brings an accepted candidate into the user's repository.
package landing

import (
	"cmp"
	"context"
	"strings"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// A Service lands runs for one request.
type Service struct {
	*state.Request
	Runs *runs.Service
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

	Branch  string
	Message string
	// Interactive lets a signer or a push ask on the terminal.
	Interactive bool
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
			notices, err = preview(ctx, h.State(), repo)
			return err
		}
		if err := svc.land(ctx, h, repo, request); err != nil {
			return err
		}
		notices, err = skippedHooks(ctx, repo, request, h.State())
		return err
	})
	if report != nil {
		report.Notices = append(report.Notices, notices...)
	}
	return report, err
}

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

// land takes each requested action that has not been taken yet.
func (svc *Service) land(ctx context.Context, h *job, repo *land.Repo, request Request) error {
	user, err := svc.User()
	if err != nil {
		return err
	}
	if request.PullRequest {
		if err := repo.CheckPullRequest(user.PullRequest); err != nil {
			return err
		}
	}
	if request.Commit || request.Apply {
		if err := h.executeLanding(ctx, repo, request); err != nil {
			return err
		}
	}
	if !request.Push && !request.PullRequest {
		return nil
	}
	state := h.State()
	if err := state.MayPublish(); err != nil {
		return err
	}
	runs.Distrust(repo, state)
	var notesErr error // a forge that turns notes away must not cost the pull request
	if request.Push {
		remote, err := repo.Push(ctx, state.Landing.Branch, state.Landing.Commit)
		if err != nil {
			return h.redacted(err, fault.VerbLand.On(state.Run, "--push"))
		}
		if err := h.Record(ctx, run.Pushed{Remote: remote}); err != nil {
			return err
		}
		if err := repo.PushNotes(ctx, state.Landing.Branch, state.Landing.Commit); err != nil {
			notesErr = h.redacted(err, fault.VerbLand.On(state.Run, "--push"))
		}
	}
	if !request.PullRequest || state.PullURL != "" {
		return notesErr
	}
	title, body, _ := strings.Cut(cmp.Or(state.Landing.Message, commitMessage(state)), "\n")
	url, err := repo.PullRequest(ctx, land.PullRequest{
		Command: user.PullRequest,
		Base:    state.Terms.Base.Branch,
		Head:    state.Landing.Branch,
		Title:   title,
		Body:    strings.TrimSpace(body),
	})
	if err != nil {
		return h.redacted(err, fault.VerbLand.On(state.Run, "--pull-request"))
	}
	return cmp.Or(h.Record(ctx, run.PullRequestOpened{URL: h.Agents.Redactor.String(url)}), notesErr)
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
