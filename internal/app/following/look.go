package following

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/follow"
	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/run"
)

// maxListed bounds how many comments by people without write access are shown.
const maxListed = 20

// look reads the request, and takes the steps that are due. It records nothing unless something is new.
func (p *pull) look(ctx context.Context, spend spending) (found result, err error) {
	found.run = p.origin.Run
	request, err := p.forge.Request(ctx, p.forge.Repo, p.Number)
	if err != nil {
		return found, err
	}
	if found.state = request.State; request.State != forge.Open {
		found.notices = []string{fmt.Sprintf("pull request %d has been %s", p.Number, request.State)}
		return found, nil
	}
	held, err := p.claim(ctx)
	if err != nil {
		return found, err
	}
	defer held.Release() //nolint:errcheck // closing a lock file loses nothing
	all, err := p.read(ctx, request)
	if err != nil {
		return found, err
	}
	if found.notices, err = p.settle(ctx, held, all.Head); err != nil {
		return found, err
	}
	steps := &performer{pull: p}
	if open := held.State().Open(); open > 0 {
		found.run = held.State().Round(open).Run
	} else if err := steps.plan(ctx, held, all, spend); err != nil {
		return found, errors.Join(err, steps.drive(ctx, held))
	}
	err = steps.drive(ctx, held)
	switch found.begun = steps.begun; {
	case err != nil && found.begun == nil:
		return found, err
	case err != nil:
		found.notices = append(found.notices, "not every earlier comment is answered: "+p.explain(err).Error())
	case held.State().Open() == 0:
		found.notices = append(found.notices, fmt.Sprintf("pull request %d has nothing new to act on", p.Number))
	}
	if fresh := held.State().Batch(all, p.redactor.String); !fresh.Empty() {
		found.notices = append(found.notices, "more feedback waits until this run is pushed or rejected")
	}
	found.notices = append(found.notices, p.listOutsiders(all.Comments)...)
	return found, nil
}

// read returns all that an open request asks for, old and new.
func (p *pull) read(ctx context.Context, request forge.Request) (all follow.Feedback, err error) {
	if all.Head, err = p.remoteHead(ctx); err != nil {
		return all, err
	}
	if all.Comments, err = p.forge.Comments(ctx, p.forge.Repo, p.Number); err != nil {
		return all, err
	}
	// Just after a push, a forge may still describe the commit before it.
	if request.HeadCommit == all.Head {
		if all.Failures, err = p.forge.Failures(ctx, p.forge.Repo, request); err != nil {
			return all, err
		}
	}
	all.Conflict, err = p.conflict(ctx, all.Head, request.Base)
	return all, err
}

// conflict merges the request with its base here, since a forge is slow to find out, and silent about a draft.
func (p *pull) conflict(ctx context.Context, head, branch string) (*follow.Conflict, error) {
	tip, err := p.fetch(ctx, p.route.Base, branch)
	if err != nil || tip == "" {
		return nil, err
	}
	if merged, err := p.checkout.Contains(ctx, head, tip); err != nil || merged {
		return nil, err
	}
	ours, oursErr := p.private.Resolve(ctx, head)
	theirs, theirsErr := p.private.Resolve(ctx, tip)
	if err := errors.Join(oursErr, theirsErr); err != nil {
		return nil, err
	}
	_, files, err := p.private.MergeCommits(ctx, p.origin.Run, ours, theirs)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	return &follow.Conflict{Branch: branch, Commit: tip, Files: files}, nil
}

// settle ends the open round if its run is over. Otherwise it may say what keeps that run from being pushed.
func (p *pull) settle(ctx context.Context, held engine.Following, head string) (notices []string, err error) {
	number := held.State().Open()
	if number == 0 {
		return nil, nil
	}
	round := held.State().Round(number)
	s, err := p.runs.History.Load(ctx, round.Run)
	if err != nil {
		return nil, err
	}
	end := func(outcome follow.Outcome) error {
		return held.Record(ctx, follow.Ended{Round: number, Outcome: outcome})
	}
	moved := head != round.Head
	switch {
	case s.Status == run.StatusRejected && moved:
		return nil, end(follow.Void)
	case s.Status == run.StatusRejected, s.Status == run.StatusLanded && !landedOnRequest(s),
		s.Status == run.StatusFailed && s.Fault.Code == fault.NoChange:
		return nil, end(follow.Dropped)
	case s.Status != run.StatusLanded && moved:
		const format = "someone pushed to %s after this run began; reject it, and follow again to start from their commit"
		return []string{fmt.Sprintf(format, p.Head)}, nil
	case s.Status != run.StatusLanded:
		return nil, nil
	}
	local, _, err := p.checkout.Tip(ctx, p.branch())
	pushed, pushedErr := p.checkout.Contains(ctx, head, s.Landing.Commit)
	kept, keptErr := p.checkout.Contains(ctx, local, s.Landing.Commit)
	switch err := errors.Join(err, pushedErr, keptErr); {
	case err != nil:
		return nil, err
	case pushed: // with git itself, or by a landrail that died before it could answer
		return nil, end(follow.Pushed)
	case !kept:
		return nil, end(follow.Void)
	case moved:
		why := p.movedUnder(s, head, false)
		return []string{why.Message + "; " + why.Next}, nil
	}
	return []string{"its commit is not pushed yet: " + fault.VerbLand.On(s.Run, "--push").String()}, nil
}

func (p *pull) listOutsiders(comments []forge.Comment) (lines []string) {
	left := follow.Outsiders(comments)
	if extra := len(left) - maxListed; extra > 0 {
		left = left[extra:]
		lines = append(lines, fmt.Sprintf("%d earlier comments by people without write access are not shown", extra))
	}
	for _, c := range (follow.Feedback{Comments: left}).Bounded(p.redactor.String).Comments {
		text := strings.Join(strings.Fields(c.Body), " ")
		line := fmt.Sprintf(
			"not acted on, as its author has no write access: %s: %.120q %s",
			follow.Heading(c),
			text,
			c.URL,
		)
		lines = append(lines, safetext.Line(strings.TrimSpace(line)))
	}
	return lines
}
