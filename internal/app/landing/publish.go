package landing

import (
	"cmp"
	"context"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/run"
)

// commitAndPublish takes each action of a request to push or to open a pull request, and returns what the
// person should know. Whatever can be found wrong beforehand is refused before the commit is made.
func (h *job) commitAndPublish(ctx context.Context, repo *land.Repo, request Request) (notices []string, err error) {
	id := h.State().Run
	p, err := h.planPublication(ctx, repo, request)
	if err != nil {
		return nil, h.redacted(err, request.again(id))
	}
	if p.Commit {
		err := h.executeLanding(ctx, repo, p.Request)
		if len(p.unpushed) > 0 && (fault.Is(err, fault.MergeConflict) || fault.Is(err, fault.ChecksFailed)) {
			return nil, p.refuseUnpushed(id, fault.From(err).Message+"; the change may need")
		} else if err != nil {
			return nil, err
		}
	}
	err = h.publish(ctx, repo, p)
	return p.notices, err
}

// publish pushes the landed commit and opens its pull request, as far as those are asked for.
func (h *job) publish(ctx context.Context, repo *land.Repo, p *publication) error {
	state := h.State()
	if err := state.MayPublish(); err != nil {
		return err
	}
	runs.Distrust(repo, state)
	retry := fault.VerbLand.On(state.Run, p.publishFlags()...)
	var notesErr error // a forge that turns notes away must not cost the pull request
	if p.Push {
		if err := h.svc.Follower.CheckPush(ctx, state); err != nil {
			return err
		}
		notes, err := h.pushesNotes()
		if err != nil {
			return err
		}
		if err := h.prePush(ctx, repo, "", state.Landing.Branch); err != nil {
			return h.redacted(err, retry)
		}
		remote, err := repo.Push(ctx, state.Landing.Branch, state.Landing.Commit)
		if err != nil {
			return h.redacted(err, retry)
		}
		if err := h.Record(ctx, run.Pushed{Remote: remote}); err != nil {
			return err
		}
		if err := repo.Track(ctx, state.Landing.Branch, remote); err != nil {
			p.note("%s", h.Agents.Redactor.String(fault.From(err).Message))
		}
		if notes {
			if err := repo.PushNotes(ctx, state.Landing.Branch, state.Landing.Commit); err != nil {
				notesErr = h.redacted(err, fault.VerbLand.On(state.Run, "--push"))
			}
		}
	}
	if !p.PullRequest && p.Push {
		return cmp.Or(h.svc.Follower.Pushed(ctx, h.State()), notesErr)
	}
	if !p.PullRequest {
		return notesErr
	}
	opened, err := h.openRequest(ctx, repo, p)
	if err != nil {
		return h.redacted(err, retry)
	}
	return cmp.Or(h.Record(context.WithoutCancel(ctx), opened), notesErr)
}

// publishFlags are the flags of `land` that ask for the same publication.
func (r Request) publishFlags() (flags []string) {
	add := func(wanted bool, flag string) {
		if wanted {
			flags = append(flags, flag)
		}
	}
	add(r.Push, "--push")
	add(r.PullRequest, "--pull-request")
	add(r.PullRequest && r.Draft, "--draft")
	add(r.WithUnpushed, "--with-unpushed")
	return flags
}

// again is the command that makes the same request, with more flags.
func (r Request) again(id string, more ...string) fault.Action {
	flags := append(r.publishFlags(), more...)
	if !r.Commit {
		return fault.VerbLand.On(id, flags...)
	}
	if r.Rebase {
		flags = append(flags, "--rebase")
	}
	if r.Message != "" {
		flags = append(flags, "--message", r.Message)
	}
	return commitAction(id, r.Branch, flags...)
}

// previewRequest says where `pr` would send the change. It asks no server.
func previewRequest(ctx context.Context, state run.State, repo *land.Repo) string {
	command := "`landrail pr " + state.Run + "`"
	route, err := repo.Route(ctx, "", state.Terms.Base.Branch)
	if err != nil {
		return command + " would be refused: " + fault.From(err).Message
	}
	taken, _ := repo.LocalBranches(ctx) // the name is only an example
	base := cmp.Or(state.Terms.Base.Branch, "the default branch")
	if state.Stacked() {
		base = "the branch of run " + state.Terms.On
	}
	into := route.Push.Name
	if route.Base.Name != into {
		into = route.Base.Name + " (or of " + into + ", if that is no fork)"
	}
	return command + " would commit on a new branch such as " + branchName(
		subjectOf(state.Message()),
		state.Run,
		taken,
	) +
		", push it to " + route.Push.Name + " without your unpushed commits, and open a pull request into " +
		base + " of " + into
}
