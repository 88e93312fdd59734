// Package step performs the steps of a run: it prepares the private copy, calls
// an agent, runs the checks. It decides nothing; each step ends in one event.
package step

import (
	"context"
	"fmt"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/mail"
	"github.com/landrail/landrail/internal/run/memory"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/store/vault"
)

// A Performer performs the steps of one run. It takes a slot of the
// repository's pool when it first needs one, and holds it until Close.
type Performer struct {
	Env     proc.Env // the user's, untouched
	Paths   config.Paths
	Repo    *workspace.Repo
	Sandbox sandbox.Backend
	Agents  *agent.Runner
	// Secrets may appear in no candidate.
	Secrets *redact.Redactor
	// Redactor guards all output. It knows Secrets, and is the one that Agents has.
	Redactor *redact.Redactor
	// Logs is the run's folder.
	Logs string
	// Vault gives the vault, which only a sealed run needs.
	Vault func() (*vault.Vault, error)
	// Activity is told what the current step is doing.
	Activity func(line string)
	// Questions takes a call's questions, and Asked is told each that waits.
	Questions QuestionStore
	Asked     func(journal.Question)
	// Mail and Memory take what a call writes to the person.
	Mail   mail.Box
	Memory memory.Store
	// Editor lets the person edit the checkout in dir, for an Edit step. With none, the step only takes their edits.
	Editor func(ctx context.Context, dir string) error
	// Apply changes the user's working files from one tree to another, for a Mirror step.
	Apply func(ctx context.Context, from, to string) error
	// Onto is the moved branch, for a Rebase step.
	Onto workspace.Base
	// Visiting means that this is a team's worker, which has no Desk, Mail or Memory of the person's.
	Visiting bool

	question   string // left by the present call
	slot       *workspace.Slot
	slotBase   workspace.Base
	toolchains *toolchain.Set
	setup      workspace.Setup // for the sandboxes of the present step
}

// Allow refuses to dispatch an agent that is not vetted, or that lacks its program, its key or its pack.
func (p *Performer) Allow(state run.State, step run.Step) error {
	if step.Kind == run.Rescue { // nothing may stand between edits and their saving
		return nil
	}
	if state.Terms.Sealed {
		if _, err := p.Vault(); err != nil {
			return err
		}
	}
	if err := checkContract(state); err != nil || step.Role() == "" {
		return err
	}
	profile := state.Terms.Roles.Agent(step.Agent).Profile
	if _, err := p.Agents.Ready(profile); err != nil {
		return err
	}
	if _, err := p.packFor(state.Terms, step); err != nil {
		return err
	}
	return agent.RequireVetted(p.Paths.State, profile)
}

// checkContract refuses once the terms on disk differ from those that the run began with.
func checkContract(state run.State) error {
	if terms := state.Terms; terms.Contract == "" || terms.Contract == config.ContractDigest(terms.Root) {
		return nil
	}
	return fault.New(fault.ContractMutated, ".landrail/ or an ignore file in %s has changed since the run began; restore it, and resume", state.Terms.Root).
		Then("git status .landrail .landrailignore .stringbeanignore")
}

// Perform does the state's pending step.
func (p *Performer) Perform(ctx context.Context, state run.State, record func(run.Event) error) (run.Event, error) {
	if err := p.RecallSecrets(ctx, state); err != nil {
		return nil, err
	}
	event, err := p.perform(ctx, state, record)
	if err != nil || state.Pending.Kind == run.Rescue {
		return event, err
	}
	if err = checkContract(state); err != nil && !state.Unsaved() {
		return nil, err // what was judged on other terms does not count
	}
	return event, err
}

func (p *Performer) perform(ctx context.Context, state run.State, record func(run.Event) error) (run.Event, error) {
	switch state.Pending.Kind {
	case run.Prepare:
		return p.prepare(ctx, state)
	case run.Baseline:
		return p.baseline(ctx, state)
	case run.Check:
		return p.check(ctx, state, toolchain.Candidate, touching(state.Candidate.Files))
	case run.OldTests, run.NewTests:
		return p.mix(ctx, state)
	case run.Implement:
		return p.implement(ctx, state, record)
	case run.Plan, run.Advise, run.Answer, run.Review:
		return p.consult(ctx, state)
	case run.Mirror:
		if err := p.Mirror(ctx, state, state.Pending.Tree); err != nil {
			return nil, err
		}
		return run.Mirrored{Tree: state.Pending.Tree}, nil
	case run.Wait:
		return p.wait(ctx, *state.Pending)
	case run.Edit:
		return nil, p.edit(ctx, state, record)
	case run.Rescue:
		return p.rescue(ctx, state)
	case run.Rebase:
		return p.rebase(ctx, state)
	default:
		return nil, fmt.Errorf("unknown step %q", state.Pending.Kind)
	}
}

// Close gives the slot back.
func (p *Performer) Close() error {
	if p.slot == nil {
		return nil
	}
	slot := p.slot
	p.slot = nil
	return slot.Release()
}

func (p *Performer) prepare(ctx context.Context, state run.State) (run.Event, error) {
	warnings, inner, err := p.Repo.Prepare(ctx, state.Terms.Base, state.Terms.View)
	if err != nil {
		return nil, err
	}
	excluded, err := p.Repo.Import(ctx, state.Terms.Base, state.Terms.View)
	if err != nil {
		return nil, err
	}
	prepared, terms := run.Prepared{Excluded: append(excluded, inner...), Warnings: warnings}, state.Terms
	if terms.Kind != run.KindReview {
		return prepared, nil
	}
	adopted, err := p.Repo.Adopt(ctx, state.Run, terms.Base, terms.Head, terms.View)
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
func (p *Performer) acquire(ctx context.Context, run string, terms run.Terms) error {
	if p.slot != nil && p.slotBase == terms.Base {
		return nil
	}
	if err := p.Close(); err != nil {
		return err
	}
	withheld, err := p.Repo.Withheld(ctx, terms.Base, terms.View)
	if err != nil {
		return err
	}
	for _, content := range withheld {
		p.Redactor.Add(redact.Lines(content)...)
	}
	p.slotBase = terms.Base
	p.slot, err = p.Repo.Acquire(ctx, run, terms.Base, terms.View)
	return err
}

func since(start time.Time) config.Duration { return config.Duration(time.Since(start)) }
