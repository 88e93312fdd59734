package landing

import (
	"context"
	"errors"
	"slices"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/landqueue"
	"github.com/landrail/landrail/internal/run/step"
)

// A batch is a row of held runs that are checked once and land together. The branch moves in
// one step, so that it never points at a tree between them, which no check has seen.
type batch struct {
	svc     *Service
	options QueueOptions

	members []*job
	merges  []run.Rebased // of each member onto those before it
	tip     repo.Base
}

// gather holds as many of the first runs as can go together, and lands them. It returns no event if there are fewer
// than two. A run that cannot join is left untouched: it is tried alone when it comes first, which says why.
func (b *batch) gather(ctx context.Context, ids []string) (event landqueue.Event, err error) {
	joined := false
	if len(ids) > 0 {
		change := runs.Change{Name: "land", Options: runs.Options{Progress: b.options.Progress}}
		_, _ = b.svc.Runs.Change(ctx, ids[0], change, func(held *runs.Held) error {
			if joined = b.join(ctx, &job{Held: held, svc: b.svc}); joined {
				event, err = b.gather(ctx, ids[1:])
			}
			return nil
		})
	}
	switch {
	case joined:
		return event, err
	case len(b.members) < 2:
		return nil, ctx.Err()
	}
	return b.land(ctx)
}

// join merges a run onto those before it, and reports whether it can land with them.
func (b *batch) join(ctx context.Context, h *job) bool {
	if h.RefuseOverEdits(ctx) != nil || h.giveUpLanding(ctx) != nil {
		return false
	}
	state := h.State()
	if queueRequest.check(state) != nil || state.Landing != nil || !state.MayShareChecks() {
		return false
	}
	if state.Terms.FollowUp != nil || state.Terms.InPlace || !b.supports(ctx, h) {
		return false
	}
	onto, fits := b.baseFor(ctx, h)
	if !fits {
		return false
	}
	merge, err := h.Performer.Merge(ctx, state, onto)
	if err != nil || len(merge.Conflicts) > 0 || merge.Candidate.Tree == onto.Tree {
		return false
	}
	b.members, b.merges = append(b.members, h), append(b.merges, merge)
	return true
}

// supports reports whether the run that h stands on, if any, has landed or is a member with the same candidate.
func (b *batch) supports(ctx context.Context, h *job) bool {
	if slices.Contains(b.ids(), h.State().Terms.On) {
		return h.RefuseStale(ctx) == nil
	}
	return h.RequireLowerLanded(ctx) == nil
}

// baseFor returns what a run is merged onto: the branch's tip with the changes of the members so far.
func (b *batch) baseFor(ctx context.Context, h *job) (onto repo.Base, fits bool) {
	state := h.State()
	branch := state.Terms.Base.Branch
	if len(b.members) > 0 {
		onto = b.tip
		onto.Tree = b.tree()
		first := b.members[0].State()
		// One member's checkout moves the branch for all, so they must agree on how it treats filtered files.
		filteredAlike := (state.Terms.Base.Filtered == "") == (first.Terms.Base.Filtered == "")
		return onto, branch == b.tip.Branch && filteredAlike && state.ChecksLike(first)
	}
	commit, exists, err := h.Checkout(false).Tip(ctx, branch)
	if err != nil || !exists {
		return onto, false
	}
	b.tip, err = h.Performer.Repo().Resolve(ctx, commit)
	b.tip.Branch = branch
	return b.tip, err == nil
}

func (b *batch) ids() (ids []string) {
	for _, h := range b.members {
		ids = append(ids, h.State().Run)
	}
	return ids
}

func (b *batch) tree() string { return b.merges[len(b.merges)-1].Candidate.Tree }

func (b *batch) last() *job { return b.members[len(b.members)-1] }

// land checks and lands the members, or says that they must be split.
func (b *batch) land(ctx context.Context) (landqueue.Event, error) {
	ids := b.ids()
	narrate(b.options.Progress, "runs %s are checked together", run.Some(ids))
	err := b.advance(ctx)
	if err != nil {
		for _, h := range b.members {
			if undoErr := h.giveUpLanding(context.WithoutCancel(ctx)); undoErr != nil {
				return nil, errors.Join(err, undoErr)
			}
		}
	}
	switch {
	case b.last().State().Landing != nil: // the branch has the commits
	case ctx.Err() != nil, errors.Is(err, context.Canceled):
		return nil, context.Canceled
	default:
		narrate(
			b.options.Progress,
			"they are tried in smaller groups: %s",
			b.last().Agents.Redactor.String(err.Error()),
		)
		return landqueue.Split{Runs: ids}, nil
	}
	for _, h := range b.members {
		if err := h.finishLanding(context.WithoutCancel(ctx), h.Checkout(b.options.Interactive)); err != nil {
			return nil, err
		}
	}
	return landqueue.Landed{Runs: ids}, nil
}

// advance runs the checks, records each member's commit and signs its evidence, and only then moves the branch.
func (b *batch) advance(ctx context.Context) error {
	checkout := b.last().Checkout(b.options.Interactive)
	if err := checkout.CheckAdvance(ctx, b.tip.Branch, b.tip.Commit, b.tree()); err != nil {
		return err
	}
	results, err := b.check(ctx)
	if err != nil {
		return err
	}
	parent := b.tip.Commit
	for i, h := range b.members {
		merge := b.merges[i]
		merge.Onto.Commit, merge.Results = parent, results
		landing := run.Landing{
			Tree: merge.Candidate.Tree, Branch: b.tip.Branch, From: parent,
			Batch: &run.Batch{Runs: b.ids(), Tree: b.tree(), Base: b.tip.Tree, Merge: merge},
		}
		if landing.Commit, err = checkout.Commit(ctx, landing.Tree, parent, h.State().Message()); err != nil {
			return err
		}
		if err := h.Record(ctx, landing); err != nil {
			return err
		}
		if _, err := h.attestLanding(ctx); err != nil {
			return err
		}
		parent = landing.Commit
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	runs.Distrust(checkout, b.last().State())
	return checkout.Advance(context.WithoutCancel(ctx), b.tip.Branch, b.tip.Commit, parent)
}

// check runs the checks on the tree with every member's change, as a step of the last member.
func (b *batch) check(ctx context.Context) (results []check.Result, err error) {
	h := b.last()
	performer := h.Performer.With(step.Args{Onto: b.tip, Batch: &run.Batch{Runs: b.ids(), Tree: b.tree()}})
	watch := func(state run.State, event run.Event) {
		if checked, is := event.(run.Rebased); is {
			results = checked.Results
		}
		h.Progress.Event(state, event)
	}
	if err := h.Step(ctx, performer, watch, run.Step{Kind: run.Rebase, Tree: h.State().Acceptance.Tree}); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(results, func(result check.Result) bool { return result.Setup || result.Red() }) {
		return nil, fault.New(fault.ChecksFailed, "the checks failed")
	}
	return results, nil
}

// moveBranch brings the run's commit onto its branch. A member of a batch may not do that alone,
// so for one it only confirms that the batch has.
func (h *job) moveBranch(ctx context.Context, checkout *land.Repo) error {
	state := h.State()
	landing := state.Landing
	if landing.Batch == nil {
		return checkout.Advance(ctx, landing.Branch, landing.From, landing.Commit)
	}
	if landed, err := checkout.Advanced(ctx, landing.Branch, landing.Commit); err != nil || landed {
		return err
	}
	return fault.New(fault.BaseMoved, "run %s was to land together with others, and that was cut short", state.Run).
		ThenDo(commitAction(state.Run, "", "--rebase"))
}
