package landing

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/run"
)

// A publication is a request to push, with all that is settled before anything is committed.
type publication struct {
	Request
	route land.Route
	// branch is the one to push. pushed is what the remote for pushing has now.
	branch string
	pushed land.Branches
	// base is the remote branch that the change is for. baseTip is "" if the remote lacks it.
	base, baseTip string
	// lower is the landing of the run below this one in a stack.
	lower *run.Landing
	// unpushed are the person's commits that the new branch goes without.
	unpushed []string

	// target takes the pull request, from the repository head. If it is nil, program or else gh opens the request.
	target  *forge.Remote
	head    forge.Repo
	program []string

	notices []string
}

func (p *publication) note(format string, args ...any) {
	p.notices = append(p.notices, fmt.Sprintf(format, args...))
}

// planPublication checks the forge and the remotes, names the branch and decides where it starts. It changes no ref.
func (h *job) planPublication(ctx context.Context, checkout *land.Repo, request Request) (*publication, error) {
	state := h.State()
	p := &publication{Request: request, branch: request.Branch, base: state.Terms.Base.Branch}
	if state.Landing != nil {
		p.branch = state.Landing.Branch
	}
	p.PullRequest = p.PullRequest && state.PullURL == "" && state.Terms.FollowUp == nil // a follow-up has its request
	ownBranch := p.branch == "" || p.branch == p.base
	if !p.PullRequest && (!p.Push || ownBranch) { // whoever pushes the branch that they work on means all of it
		return p, h.checkFollowUpAlone(ctx, checkout, p)
	}
	if !p.Commit {
		if err := state.MayPublish(); err != nil {
			return nil, err
		}
	}
	if err := h.findLower(ctx, p); err != nil {
		return nil, err
	}
	var err error
	if p.route, err = checkout.Route(ctx, p.branch, p.base); err != nil {
		return nil, err
	}
	if p.PullRequest {
		if err := h.connect(ctx, checkout, p); err != nil {
			return nil, err
		}
	}
	if err := p.readRemotes(ctx, checkout); err != nil {
		return nil, err
	}
	if p.branch == "" {
		taken, err := checkout.LocalBranches(ctx)
		if err != nil {
			return nil, err
		}
		taken = slices.AppendSeq(taken, maps.Keys(p.pushed.Tips))
		p.branch = branchName(subjectOf(cmp.Or(p.Message, state.Message())), state.Run, taken)
		p.Branch = p.branch
	}
	return p, h.chooseStart(ctx, checkout, p)
}

// findLower makes the branch of the run below the base of a stacked run.
func (h *job) findLower(ctx context.Context, p *publication) error {
	state := h.State()
	if !state.Stacked() {
		return nil
	}
	lower, err := h.svc.Runs.History.Load(ctx, state.Terms.On)
	if err != nil {
		return err
	}
	if refusal := state.MayLandAbove(lower); refusal != nil {
		return refusal
	}
	if err := lower.MayPublish(); err != nil {
		return err
	}
	p.lower, p.base = lower.Landing, lower.Landing.Branch
	if p.PullRequest && p.branch == p.base {
		return fault.New(fault.Usage, "%s is the branch of run %s, and a pull request needs one of its own",
			p.base, lower.Run).ThenDo(fault.VerbStatus.On(lower.Run))
	}
	return nil
}

// baseRemote is where the base is looked up. A push that opens no request concerns only the remote that it goes to.
func (p *publication) baseRemote() land.Remote {
	if p.PullRequest {
		return p.route.Base
	}
	return p.route.Push
}

// readRemotes finds the base on its remote, and fetches its tip.
func (p *publication) readRemotes(ctx context.Context, checkout *land.Repo) (err error) {
	if p.pushed, err = checkout.RemoteBranches(ctx, p.route.Push); err != nil {
		return err
	}
	remote, shared := p.baseRemote(), p.pushed
	if remote != p.route.Push {
		if shared, err = checkout.RemoteBranches(ctx, remote); err != nil {
			return err
		}
	}
	if p.base == "" {
		p.base = shared.Default
	} else if shared.Tips[p.base] == "" && shared.Tips[p.route.Tracked] != "" {
		p.base = p.route.Tracked
	}
	p.baseTip = shared.Tips[p.base]
	switch {
	case p.baseTip != "":
		return checkout.FetchTip(ctx, remote, p.base, p.baseTip)
	case !p.PullRequest:
		return nil
	}
	why := fault.New(fault.WrongState, "%s has no branch %q for the pull request to go into", remote.Name, p.base)
	if p.lower != nil {
		why = fault.New(fault.WrongState,
			"this run stands on the branch %q, which %s does not have, so its pull request has no base there",
			p.base, remote.Name)
	}
	return why.Then("git push %s %s", shellescape.Quote(remote.Name), shellescape.Quote(cmp.Or(p.base, "BRANCH")))
}

// chooseStart keeps the person's other commits off a branch that the remote does not have yet. If the branch
// is yet to be made, it starts from the remote's base. Otherwise only the person can say what is to happen.
func (h *job) chooseStart(ctx context.Context, checkout *land.Repo, p *publication) error {
	state := h.State()
	if !p.Push || p.pushed.Tips[p.branch] != "" && (state.Landing != nil || !p.Commit) {
		return nil
	}
	parent, isNew, err := p.parent(ctx, checkout, state)
	if err != nil {
		return err
	}
	if theirs := p.pushed.Tips[p.branch]; isNew && theirs != "" && theirs != parent {
		return fault.New(fault.BaseMoved, "%s already has a branch %q", p.route.Push.Name, p.branch).
			ThenDo(fault.VerbLand.On(state.Run, append(p.publishFlags(), "--commit", "--branch")...).WithInput("NAME"))
	}
	tips, also := []string{p.baseTip, p.pushed.Tips[p.branch]}, ""
	if !p.PullRequest { // a request shows all that its base lacks, but a push discloses only what no branch has
		tips = slices.Collect(maps.Values(p.pushed.Tips))
		if p.route.Base.Name != p.route.Push.Name {
			also = p.route.Base.Name
		}
	}
	tips = slices.DeleteFunc(tips, func(tip string) bool { return tip == "" })
	if !p.WithUnpushed {
		if p.unpushed, err = checkout.Beyond(ctx, parent, tips, also); err != nil {
			return err
		}
	}
	switch {
	case len(p.unpushed) == 0 && isNew && p.lower != nil:
		return h.startFrom(ctx, p, parent, p.base)
	case len(p.unpushed) == 0:
		return nil
	case !isNew || p.baseTip == "" || p.lower != nil:
		return p.refuseUnpushed(state.Run, "pushing "+p.branch+" would also publish")
	}
	from := p.baseRemote().Name + "/" + p.base
	p.note("%s starts from %s, and so goes without %s", p.branch, from, p.describeUnpushed())
	return h.startFrom(ctx, p, p.baseTip, from)
}

// parent returns the commit that the run's commit has or would have below it, and whether its branch is yet to be made.
func (p *publication) parent(ctx context.Context, checkout *land.Repo, state run.State) (string, bool, error) {
	if state.Landing != nil {
		return state.Landing.Commit + "^", false, nil
	}
	if tip, exists, err := checkout.Tip(ctx, p.branch); err != nil || exists {
		return tip, false, err
	}
	base := state.Terms.Base
	switch {
	case p.lower != nil:
		return p.lower.Commit, true, nil
	case p.Rebase && base.Branch != "":
		tip, _, err := checkout.Tip(ctx, base.Branch)
		return cmp.Or(tip, base.Commit), true, err
	}
	return base.Commit, true, nil
}

func (h *job) startFrom(ctx context.Context, p *publication, commit, name string) error {
	start, err := h.Performer.Repo().Resolve(ctx, commit)
	start.Branch = name
	p.start = &start
	return err
}

// treeOn returns the tree to commit on start. Unless start has the run's base, that is a merge, which is checked.
func (h *job) treeOn(ctx context.Context, start repo.Base) (string, error) {
	if state := h.State(); start.Tree == state.Terms.Base.Tree {
		return state.Acceptance.Tree, nil
	}
	return h.rebase(ctx, start)
}

func (p *publication) describeUnpushed() string {
	const shown = 3
	names := safetext.Line(strings.Join(p.unpushed[:min(shown, len(p.unpushed))], "; "))
	if len(p.unpushed) > shown {
		names += "; …"
	}
	return fmt.Sprintf("%s of yours (%s)", run.Count(len(p.unpushed), "earlier commit", "earlier commits"), names)
}

func (p *publication) refuseUnpushed(id, lead string) error {
	return fault.New(fault.NotPermitted, "%s %s; push that work to %s first, or ask for it to go along",
		lead, p.describeUnpushed(), p.baseRemote().Name).ThenDo(p.again(id, "--with-unpushed"))
}
