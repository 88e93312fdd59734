// Package step performs the steps of a run: it prepares the private copy, calls
// an agent, runs the checks. It decides nothing; each step ends in one event.
package step

import (
	"context"
	"fmt"
	"time"

	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/store/vault"
)

// Deps are what a Performer works with. Logs, Operator, LoadRun, Activity and
// Apply may be left out where there is no run, as for Try and Rehearse.
type Deps struct {
	// Survey, if not nil, has just looked at the checkout.
	Survey *toolchain.Survey
	// Env is the user's environment, unchanged.
	Env     proc.Env
	Paths   config.Paths
	Repo    *workspace.Repo
	Sandbox sandbox.Backend
	Agents  *runner.Runner
	// Secrets knows the secrets that may not appear in a candidate.
	Secrets *redact.Redactor
	// Redactor filters all output. It must know what Secrets knows, and be the one that Agents uses.
	Redactor *redact.Redactor
	// NoCheckout means that Repo was received from elsewhere, so its root has no files of a person's to offer.
	NoCheckout bool
	// Vault opens the vault, which only a sealed run needs.
	Vault func() (*vault.Vault, error)

	// Logs is the run's folder.
	Logs string
	// Operator connects the run's agents to the person.
	Operator Operator
	// LoadRun returns the recorded state of another run. Only the rivals of a race need it.
	LoadRun func(ctx context.Context, id string) (run.State, error)
	// Activity is told what the current step is doing.
	Activity func(line string)
	// Apply changes the user's working files from one tree to another. Only a Mirror step needs it.
	Apply func(ctx context.Context, from, to string) error
}

// Args are the arguments of one step that its record in the journal does not hold.
type Args struct {
	// Onto is the moved branch, for a Rebase step.
	Onto repo.Base
	// Batch, for a Rebase step, names runs that are already merged onto it. The step only checks their tree.
	Batch *run.Batch
	// Editor lets the person edit the files in dir, for an Edit step. Without one, the step only saves their edits.
	Editor func(ctx context.Context, dir string) error
}

// A Performer performs the steps of one run. It takes a slot of the
// repository's pool when it first needs one, and holds it until Close.
type Performer struct {
	deps Deps

	slot       *workspace.Slot
	slotBase   repo.Base
	toolchains *toolchain.Set
	guidance   baseGuidance
	setup      workspace.Setup // what the sandboxes of the current step show
	// inspect, if set, is shown the folder of each check's writes.
	inspect func(written string)
	// logTag keeps the files of an implementer's own run of the checks apart from the step's others.
	logTag string
	// controls says whether the candidate passes a check without some files of tests.
	controls map[string]bool
	// record writes an event in the middle of the current step.
	record func(run.Event) error
}

// New returns a Performer, which the caller closes.
func New(deps Deps) *Performer {
	if deps.Activity == nil {
		deps.Activity = func(string) {}
	}
	return &Performer{deps: deps}
}

// Repo returns the repository that the steps work on.
func (p *Performer) Repo() *workspace.Repo { return p.deps.Repo }

// Logs returns the run's folder.
func (p *Performer) Logs() string { return p.deps.Logs }

// Redactor returns the redactor of the steps' output, which learns secrets as they run.
func (p *Performer) Redactor() *redact.Redactor { return p.deps.Redactor }

// With returns a performer that passes args to the step that it is given.
func (p *Performer) With(args Args) Bound { return Bound{performer: p, args: args} }

// A Bound is a Performer with the arguments for one step.
type Bound struct {
	performer *Performer
	args      Args
}

// Allow is [Performer.Allow].
func (b Bound) Allow(state run.State, step run.Step) error { return b.performer.Allow(state, step) }

// Allow refuses to dispatch an agent that is not vetted, or that lacks its program, its key or its pack.
func (p *Performer) Allow(state run.State, step run.Step) error {
	if step.Kind == run.Rescue { // Nothing may keep edits from being saved.
		return nil
	}
	if len(step.Seats) > 1 {
		return p.allowSeats(state, step)
	}
	if state.Terms.Sealed {
		if _, err := p.deps.Vault(); err != nil {
			return err
		}
	}
	if err := p.requireStillAllowed(state, step); err != nil {
		return err
	}
	if err := requireSameConfig(state); err != nil || step.Role() == "" {
		return err
	}
	profile := state.Terms.Roles.Agent(step.Agent).Profile
	if _, err := p.deps.Agents.Ready(profile); err != nil {
		return err
	}
	if _, err := p.packFor(state.Terms, step); err != nil {
		return err
	}
	return runner.RequireVetted(p.deps.Paths.State, profile)
}

// requireSameConfig refuses once the repository's configuration differs from the one that the run began with.
func requireSameConfig(state run.State) error {
	if terms := state.Terms; terms.SettingsDigest == "" || terms.SettingsDigest == config.SettingsDigest(terms.Root) {
		return nil
	}
	return fault.New(fault.ContractMutated,
		".landrail/ or an ignore file in %s has changed since the run began; restore it, and resume", state.Terms.Root).
		Then("git status .landrail .landrailignore .stringbeanignore")
}

// Perform does the state's pending step, with no arguments.
func (p *Performer) Perform(ctx context.Context, state run.State, record func(run.Event) error) (run.Event, error) {
	return p.With(Args{}).Perform(ctx, state, record)
}

// Perform does the state's pending step.
func (b Bound) Perform(ctx context.Context, state run.State, record func(run.Event) error) (run.Event, error) {
	p := b.performer
	p.record = record
	if err := p.RecallSecrets(ctx, state); err != nil {
		return nil, err
	}
	event, err := p.dispatch(ctx, state, b.args, record)
	if err != nil || state.Pending.Kind == run.Rescue {
		return event, resumableAfterLimit(state, err)
	}
	if err = requireSameConfig(state); err != nil && !state.Unsaved() {
		return nil, err // A result under another configuration does not count.
	}
	return event, err
}

func (p *Performer) dispatch(
	ctx context.Context,
	state run.State,
	args Args,
	record func(run.Event) error,
) (run.Event, error) {
	switch state.Pending.Kind {
	case run.Prepare:
		return p.prepare(ctx, state)
	case run.Baseline:
		return p.baseline(ctx, state)
	case run.Check:
		return p.checkAndCompare(ctx, state)
	case run.OldTests, run.NewTests:
		return p.mix(ctx, state)
	case run.Mutate:
		return p.mutate(ctx, state)
	case run.Implement:
		return p.implement(ctx, state, record)
	case run.Plan, run.Advise, run.Answer, run.Review, run.Examine:
		return p.consult(ctx, state)
	case run.ExamTests:
		return p.runExam(ctx, state)
	case run.MessageHooks:
		return p.checkMessage(ctx, state)
	case run.Mirror:
		if err := p.Mirror(ctx, state, state.Pending.Tree); err != nil {
			return nil, err
		}
		return run.Mirrored{Tree: state.Pending.Tree}, nil
	case run.Wait:
		return p.wait(ctx, state)
	case run.Edit:
		return nil, p.edit(ctx, state, args.Editor, record)
	case run.Rescue:
		return p.rescue(ctx, state)
	case run.Rebase:
		if args.Batch != nil {
			return p.checkBatch(ctx, state, args)
		}
		return p.rebase(ctx, state, args.Onto)
	default:
		return nil, fmt.Errorf("unknown step %q", state.Pending.Kind)
	}
}

// Close releases the slot.
func (p *Performer) Close() error {
	if p.slot == nil {
		return nil
	}
	slot := p.slot
	p.slot = nil
	return slot.Release()
}

func (p *Performer) prepare(ctx context.Context, state run.State) (run.Event, error) {
	if err := p.tryServers(ctx, state); err != nil {
		return nil, err
	}
	warnings, inner, err := p.deps.Repo.Prepare(ctx, state.Terms.Base, state.Terms.View)
	if err != nil {
		return nil, err
	}
	excluded, err := p.deps.Repo.Import(ctx, state.Terms.Base, state.Terms.View)
	if err != nil {
		return nil, err
	}
	guide, err := p.loadGuidance(ctx, state.Terms)
	if err != nil {
		return nil, err
	}
	warnings = append(warnings, guide.Warnings...)
	prepared, terms := run.Prepared{Excluded: append(excluded, inner...), Warnings: warnings}, state.Terms
	if state.MustMergeRequest() {
		if prepared.Candidate, err = p.mergeRequest(ctx, state); err != nil {
			return nil, err
		}
	}
	if terms.Kind != run.KindReview {
		return prepared, nil
	}
	adopted, err := p.deps.Repo.Adopt(ctx, state.Run, terms.Base, terms.Head, terms.View)
	if err != nil {
		return nil, err
	}
	prepared.Candidate, err = p.describe(ctx, terms, adopted)
	if err != nil {
		return nil, err
	}
	return prepared, nil
}

// acquire makes sure that p.slot holds checkouts for these terms.
func (p *Performer) acquire(ctx context.Context, runID string, terms run.Terms) error {
	if p.slot != nil && p.slotBase == terms.Base {
		return nil
	}
	if err := p.Close(); err != nil {
		return err
	}
	withheld, err := p.deps.Repo.Withheld(ctx, terms.Base, terms.View)
	if err != nil {
		return err
	}
	for _, content := range withheld {
		p.deps.Redactor.Add(redact.Lines(content)...)
	}
	p.slotBase = terms.Base
	if p.slot, err = p.deps.Repo.Acquire(ctx, runID, terms.Base, terms.View); err != nil {
		return err
	}
	p.slot.HideSecrets(p.deps.Secrets)
	return nil
}

func since(start time.Time) config.Duration { return config.Duration(awake.Since(start)) }
