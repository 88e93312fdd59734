package following

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/follow"
	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// A performer does the steps of one following while this process holds it.
type performer struct {
	*pull
	budget config.Budget // of the run to launch
	begun  *engine.Run
	// posted is the request's comments, read once the following is held. No other process replies meanwhile.
	posted  []forge.Comment
	failure error
}

// claim holds the following. If its last holder failed or died while launching a run, it finds out whether
// that run exists.
func (p *pull) claim(ctx context.Context) (engine.Following, error) {
	held, err := p.runs.Engine().ClaimFollowing(ctx, p.origin.Run)
	if err != nil {
		return held, err
	}
	step, due := held.State().Due()
	if !due || step.Kind != follow.Launch {
		return held, nil
	}
	id, err := p.findRun(ctx, step.Round, held.State().Round(step.Round).Goal())
	if err == nil && id != "" {
		err = held.Record(ctx, follow.Launched{Run: id})
	} else if err == nil {
		err = held.Record(ctx, follow.Ended{Round: step.Round, Outcome: follow.Void})
	}
	if err != nil {
		_ = held.Release() // closing a lock file loses nothing
	}
	return held, err
}

// findRun returns the run that was started for a round, or "".
func (p *pull) findRun(ctx context.Context, round int, goal string) (string, error) {
	newestFirst, err := p.runs.Engine().Journal.Runs(ctx, journal.Filter{Root: p.origin.Terms.Root})
	if err != nil {
		return "", err
	}
	for _, listed := range newestFirst {
		if listed.ID == p.origin.Run {
			break
		}
		if listed.Title != goal && listed.Name == "" {
			continue
		}
		s, err := p.runs.Engine().Load(ctx, listed.ID)
		if err != nil {
			return "", err
		}
		if up := s.Terms.FollowUp; up != nil && up.Origin == p.origin.Run && up.Round == round {
			return s.Run, nil
		}
	}
	return "", nil
}

// plan opens a round if there is fresh feedback.
func (p *performer) plan(ctx context.Context, held engine.Following, all follow.Feedback, spend spending) (err error) {
	batch := held.State().Batch(all, p.redactor.String)
	if batch.Empty() {
		return nil
	}
	if err := p.checkLocalBranch(ctx, all.Head); err != nil {
		return err
	}
	if p.budget, err = p.budgetFor(ctx, held.State(), spend); err != nil {
		return err
	}
	return held.Record(ctx, follow.Noticed{Feedback: batch})
}

// drive takes the steps that are due, and returns the error of one that failed.
func (p *performer) drive(ctx context.Context, held engine.Following) error {
	if _, due := held.State().Due(); !due {
		return nil
	}
	if !held.State().Working {
		if err := held.Record(ctx, follow.Resumed{}); err != nil {
			return err
		}
	}
	if err := cmp.Or(held.Drive(ctx, p, func(follow.State, follow.Event) {}), p.failure); err != nil {
		return err
	}
	if why := held.State().Fault; why != nil {
		return why
	}
	return nil
}

// Allow implements engine.Performer.
func (*performer) Allow(follow.State, follow.Step) error { return nil }

// Perform implements engine.Performer.
func (p *performer) Perform(ctx context.Context, s follow.State, _ func(follow.Event) error) (follow.Event, error) {
	do := p.reply
	if s.Pending.Kind == follow.Launch {
		do = p.launch
	}
	var outcome follow.Event
	outcome, p.failure = do(ctx, s, *s.Pending)
	return outcome, p.explain(p.failure)
}

func (p *performer) launch(ctx context.Context, s follow.State, step follow.Step) (follow.Event, error) {
	round := s.Round(step.Round)
	head, err := p.private.Resolve(ctx, round.Head)
	if err != nil {
		return nil, err
	}
	up := runs.FollowUp{
		FollowUp: run.FollowUp{
			Origin: s.Origin,
			Round:  step.Round,
			Head:   head,
			Brief:  round.Brief(p.origin.Terms.Goal),
		},
		Of:     p.origin,
		Goal:   round.Goal(),
		Branch: p.branch(),
		Budget: p.budget,
	}
	if round.Conflict != nil {
		up.Merges = round.Conflict.Commit
	}
	if p.begun, err = p.runs.BeginFollowUp(ctx, up); err != nil {
		return nil, err
	}
	return follow.Launched{Run: p.begun.State().Run}, nil
}

// reply answers one comment, unless it is gone or has its answer. It sends only what the person has accepted
// and pushed: the commit's id and subject.
func (p *performer) reply(ctx context.Context, s follow.State, step follow.Step) (_ follow.Event, err error) {
	if p.posted == nil {
		if p.posted, err = p.forge.Comments(ctx, p.forge.Repo, p.Number); err != nil {
			return nil, err
		}
	}
	at := slices.IndexFunc(p.posted, func(c forge.Comment) bool { return c.ID == step.Comment })
	if at < 0 || s.HasReply(p.posted, step.Comment) {
		return follow.Answered{}, nil
	}
	landed, err := p.runs.History.Load(ctx, s.Round(step.Round).Run)
	if err != nil {
		return nil, err
	}
	subject, _, _ := strings.Cut(cmp.Or(landed.Landing.Message, landed.Message()), "\n")
	body := s.Reply(p.posted[at], landed.Landing.Commit, p.redactor.String(subject))
	if _, err := p.forge.Reply(ctx, p.forge.Repo, p.Number, p.posted[at], body); err != nil {
		return nil, err
	}
	return follow.Answered{}, nil
}
