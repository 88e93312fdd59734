// Package following turns the feedback on a run's pull request into new runs, and answers the comments once the
// person has pushed one. It never accepts and never pushes.
package following

import (
	"context"
	"errors"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/follow"
	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// A Service follows pull requests for one request.
type Service struct {
	*state.Request
	Runs *runs.Service
	// RunsIn returns the service for runs in another working folder.
	RunsIn func(dir string) *runs.Service
}

// A Request asks to follow the pull request that a run opened, or that it follows up.
type Request struct {
	Run string
	// Limits override the budget of the run that opened the pull request.
	Limits runs.Limits
}

// A result is what one look at a pull request came to.
type result struct {
	// run is the run to show: the follow-up that is open, or else the one that opened the request.
	run     string
	begun   *engine.Run // a new run, which is still to be worked on
	state   forge.State
	notices []string
}

// Follow reads a pull request once. If it has new feedback, Follow works on a new run for that and reports it.
// While an earlier follow-up is neither pushed nor rejected, it reports that one and starts no other.
func (svc *Service) Follow(ctx context.Context, request Request, options runs.Options) (*report.Report, error) {
	p, err := svc.pullOf(ctx, request.Run)
	if err != nil {
		return nil, err
	}
	found, err := p.look(ctx, spending{limits: request.Limits})
	if err != nil {
		return nil, p.explain(err)
	}
	if found.state == forge.Closed {
		return nil, p.notOpen(found.state)
	}
	return p.report(ctx, found, options)
}

// report works on the run that a look began, if it began one, and describes the result.
func (p *pull) report(ctx context.Context, found result, options runs.Options) (shown *report.Report, err error) {
	if found.begun != nil {
		shown, err = p.runs.WorkOn(ctx, found.begun, options)
	} else {
		var s run.State
		if s, err = p.runs.History.Load(ctx, found.run); err == nil {
			shown = p.runs.History.Outcome(ctx, s)
		}
	}
	if shown != nil {
		shown.Notices = append(shown.Notices, found.notices...)
	}
	return shown, err
}

// CheckPush implements landing.Follower.
func (svc *Service) CheckPush(ctx context.Context, s run.State) error {
	if !landedOnRequest(s) {
		return nil
	}
	p, err := svc.pullOf(ctx, s.Run)
	if err != nil {
		return err
	}
	request, err := p.forge.Request(ctx, p.forge.Repo, p.Number)
	if err != nil {
		return p.explain(err)
	}
	if request.State != forge.Open && s.Remote == "" {
		return p.notOpen(request.State)
	}
	tip, err := p.remoteHead(ctx)
	if err != nil {
		return p.explain(err)
	}
	// After a force-push that only drops commits, git would take this push, and bring them back.
	kept, keptErr := p.checkout.Contains(ctx, tip, s.Terms.FollowUp.Head.Commit)
	forward, forwardErr := p.checkout.Contains(ctx, s.Landing.Commit, tip)
	there, thereErr := p.checkout.Contains(ctx, tip, s.Landing.Commit)
	if err := errors.Join(keptErr, forwardErr, thereErr); err != nil || there || kept && forward {
		return err
	}
	return p.movedUnder(s, tip, !kept)
}

// Pushed implements landing.Follower.
func (svc *Service) Pushed(ctx context.Context, s run.State) error {
	if !landedOnRequest(s) {
		return nil
	}
	p, err := svc.pullOf(ctx, s.Run)
	if err == nil {
		err = p.answer(ctx, s)
	}
	if err == nil {
		return nil
	}
	why := fault.From(err)
	return fault.New(why.Code, "the commit is pushed, but not every comment is answered: %s", why.Message).
		ThenDo(fault.VerbFollow.On(s.Run))
}

func (p *pull) answer(ctx context.Context, s run.State) error {
	held, err := p.claim(ctx)
	if err != nil {
		return err
	}
	defer held.Release() //nolint:errcheck // closing a lock file loses nothing
	if round := s.Terms.FollowUp.Round; held.State().Round(round).Outcome != follow.Pushed {
		if err := held.Record(ctx, follow.Ended{Round: round, Outcome: follow.Pushed}); err != nil {
			return err
		}
	}
	return p.explain((&performer{pull: p}).drive(ctx, held))
}

// landedOnRequest reports whether a run is a follow-up whose commit is on the request's own branch.
func landedOnRequest(s run.State) bool {
	return s.Terms.FollowUp != nil && s.Status == run.StatusLanded && s.Landing.Commit != "" &&
		s.Landing.Branch == s.Terms.Base.Branch
}
