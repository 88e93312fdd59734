package app

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/sandbox"
)

// A Trial is the outcome of one command in the checks' sandbox.
type Trial = step.Trial

// Try runs a command exactly as a check would run on the current commit.
func (a *App) Try(ctx context.Context, args []string, streams step.Streams) (Trial, error) {
	terms, performer, err := a.outsideRun(ctx)
	if err != nil {
		return Trial{}, err
	}
	below, err := filepath.Rel(proc.Resolved(terms.Root), proc.Resolved(a.dir))
	if err != nil {
		return Trial{}, err
	}
	trial, err := performer.Try(ctx, terms, filepath.Join(terms.Root, below), args, streams)
	return trial, errors.Join(err, performer.Close())
}

// outsideRun prepares to run commands on the current commit with no run recorded.
func (a *App) outsideRun(ctx context.Context) (run.Terms, *step.Performer, error) {
	terms, _, err := a.repositoryTerms(ctx, RunRequest{})
	if err != nil {
		return terms, nil, err
	}
	if err := checkReadable(terms); err != nil {
		return terms, nil, err
	}
	if terms, err = a.capture(ctx, terms); err != nil {
		return terms, nil, err
	}
	performer, _, err := a.performer(ctx, terms)
	return terms, performer, err
}

// Confine builds one sandbox for a proposal, and names in its terms the back
// end that the system allowed. Starting a run does so unless it is done.
func (a *App) Confine(ctx context.Context, proposal Draft) (Draft, error) {
	if proposal.untried == nil {
		return proposal, nil
	}
	if _, err := a.state(ctx); err != nil {
		return proposal, err
	}
	if err := sandbox.Probe(ctx, proposal.untried, step.Scratch(a.paths)); err != nil {
		return proposal, err
	}
	proposal.Terms.Sandbox, proposal.untried = proposal.untried.Name(), nil
	return proposal, nil
}
