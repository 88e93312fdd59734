package setup

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
)

// Try runs a command exactly as a check would run on the current commit.
func (svc *Service) Try(ctx context.Context, args []string, streams step.Streams) (step.Trial, error) {
	terms, performer, err := svc.outsideRun(ctx, nil)
	if err != nil {
		return step.Trial{}, err
	}
	below, err := filepath.Rel(proc.Resolved(terms.Root), proc.Resolved(svc.Dir()))
	if err != nil {
		return step.Trial{}, err
	}
	trial, err := performer.Try(ctx, terms, filepath.Join(terms.Root, below), args, streams)
	return trial, errors.Join(err, performer.Close())
}

// outsideRun prepares to run commands on the current commit with no run recorded. activity may be nil.
func (svc *Service) outsideRun(ctx context.Context, activity func(line string)) (run.Terms, *step.Performer, error) {
	terms, err := svc.Runs.CurrentTerms(ctx)
	if err != nil {
		return terms, nil, err
	}
	deps, _, err := svc.StepDeps(ctx, terms)
	if err != nil {
		return terms, nil, err
	}
	deps.Activity = activity
	return terms, step.New(deps), nil
}
