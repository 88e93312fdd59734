package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
)

// A LandRequest names each action that may be taken. With none, Land only
// says what it would do.
type LandRequest struct {
	Commit, Rebase, Apply, Push, PullRequest bool

	Branch  string
	Message string
	// Interactive lets a signer or a push ask on the terminal.
	Interactive bool
}

// Land brings an accepted candidate into the user's repository.
func (a *App) Land(ctx context.Context, id string, request LandRequest, progress Progress) (*report.Report, error) {
	var notices []string
	report, err := a.change(ctx, id, "land", progress, func(h *held) (err error) {
		if err := h.refuseOverEdits(ctx); err != nil {
			return err
		}
		if request.differsFrom(h.State()) {
			if err := h.giveUpLanding(ctx); err != nil {
				return err
			}
		}
		repo := a.lander(h, request.Interactive)
		if err := request.check(h.State()); err != nil {
			return err
		}
		if !request.Commit && !request.Apply && !request.Push && !request.PullRequest {
			notices, err = preview(ctx, h.State(), repo)
			return err
		}
		if err := a.land(ctx, h, repo, request); err != nil {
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

func (a *App) lander(h *held, interactive bool) *land.Repo {
	terms := h.State().Terms
	repo := land.Open(a.host(terms.Root), terms.Root, h.performer.Repo.Store())
	repo.UserPath(a.env.Get("PATH"))
	if terms.Base.Plain {
		repo.Plain(h.performer.Repo.GitDir())
	}
	if terms.InPlace || terms.Base.Dirty || terms.Base.Filtered != "" {
		repo.KeepUnstored()
	}
	distrust(repo, h.State())
	if interactive {
		repo.Interactive()
	}
	return repo
}

// distrust tells repo which of the agent's trees may be in the checkout already.
func distrust(repo *land.Repo, state run.State) {
	switch base := state.Terms.Base.Tree; {
	case state.Landing != nil:
		repo.Distrust(base, state.Landing.Tree)
	case state.Terms.InPlace:
		repo.Distrust(base, cmp.Or(state.Mirrored, base))
	}
}

// differsFrom reports whether the request asks for another landing than the one that has begun.
func (r LandRequest) differsFrom(state run.State) bool {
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
func (r LandRequest) check(state run.State) error {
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
func (a *App) land(ctx context.Context, h *held, repo *land.Repo, request LandRequest) error {
	user, err := config.LoadUser(a.paths)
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
	distrust(repo, state)
	var notesErr error // a forge that turns notes away must not cost the pull request
	if request.Push {
		remote, err := repo.Push(ctx, state.Landing.Branch, state.Landing.Commit)
		if err != nil {
			return h.redacted(err, "landrail land "+state.Run+" --push")
		}
		if err := h.Record(ctx, run.Pushed{Remote: remote}); err != nil {
			return err
		}
		if err := repo.PushNotes(ctx, state.Landing.Branch, state.Landing.Commit); err != nil {
			notesErr = h.redacted(err, "landrail land "+state.Run+" --push")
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
		return h.redacted(err, "landrail land "+state.Run+" --pull-request")
	}
	return cmp.Or(h.Record(ctx, run.PullRequestOpened{URL: h.agents.redactor.String(url)}), notesErr)
}

// redacted makes an outside program's error fit to store, with a way on.
func (h *held) redacted(err error, next string) error {
	why := fault.From(err)
	return fault.New(why.Code, "%s", h.agents.redactor.String(why.Message)).Then("%s", cmp.Or(why.Next, next))
}

// preview says what each way of landing would do.
func preview(ctx context.Context, state run.State, repo *land.Repo) ([]string, error) {
	if state.Status == run.StatusLanded {
		return nil, nil
	}
	base, files := state.Terms.Base, run.Count(len(state.Candidate.Files), "file", "files")
	lines := []string{"nothing was changed; each action needs its flag"}
	apply := fmt.Sprintf("--apply would change %s in your checkout, with no commit", files)
	if state.Terms.InPlace {
		apply = "--apply would record the landing; your checkout already has the change"
	}
	if base.Dirty {
		return append(lines, apply), nil
	}
	if base.Branch != "" {
		tip, _, err := repo.Tip(ctx, base.Branch)
		if err != nil {
			return nil, err
		}
		switch tip {
		case base.Commit:
			lines = append(
				lines,
				fmt.Sprintf(
					"--commit would commit tree %s (%s) on %s",
					run.Short(state.Candidate.Tree),
					files,
					base.Branch,
				),
			)
		case "":
			lines = append(lines, base.Branch+" has been renamed or deleted, so --commit needs --branch")
		default:
			lines = append(
				lines,
				fmt.Sprintf(
					"%s has moved; --commit --rebase would merge onto it, run the checks again and commit",
					base.Branch,
				),
			)
		}
	}
	return append(
		lines,
		fmt.Sprintf(
			"--commit --branch NAME would commit on a new branch from %s; --push and --pull-request would publish it",
			run.Short(base.Commit),
		),
		apply,
	), nil
}

// skippedHooks names the hooks that git itself would have run for these actions.
func skippedHooks(
	ctx context.Context,
	repo *land.Repo,
	request LandRequest,
	state run.State,
) (notices []string, err error) {
	var events, skipped []string
	if request.Commit {
		events = append(events, land.CommitEvents...)
	}
	if request.Push {
		events = append(events, land.PushEvents...)
	}
	if len(events) == 0 {
		return nil, nil
	}
	hooks, err := repo.Hooks(ctx, events...)
	if err != nil {
		return nil, err
	}
	for _, hook := range hooks {
		if hook.Event == "pre-commit" && hookPassed(state, hookCheck(state.Terms.Root, hook, "")) {
			notices = append(notices, fmt.Sprintf("the %s hook passed in the sandbox, and did not run again", hook))
		} else {
			skipped = append(skipped, hook.String())
		}
	}
	if len(skipped) == 0 {
		return notices, nil
	}
	return append(notices, "the repository's hooks did not run: "+strings.Join(skipped, ", ")), nil
}

func hookCheck(root string, hook land.Hook, mode config.Hooks) config.Check {
	if hook.Path == "" {
		return step.ConfiguredHookCheck(hook.Name, hook.Command, mode)
	}
	return step.HookCheck(root, hook.Path, mode)
}

// hookPassed reports whether a hook's check passed on the tree that landed.
func hookPassed(state run.State, hook config.Check) bool {
	var results []run.CheckResult
	if merge := state.Rebased; merge != nil && state.Landing != nil && merge.Candidate.Tree == state.Landing.Tree {
		results = merge.Results
	} else if checks := state.Checks(); checks != nil {
		results = checks.Results
	}
	i := slices.IndexFunc(
		state.Terms.Checks,
		func(check config.Check) bool { return check.Hook == hook.Hook && check.Run == hook.Run },
	)
	return i >= 0 && i < len(results) && results[i].Result == run.Passed
}
