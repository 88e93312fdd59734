// Package history reads runs: their status, lists, diffs, logs and evidence. It does no work on any.
package history

import (
	"context"
	"strings"

	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// A Service reads runs for one request.
type Service struct {
	*state.Request
	// Observer returns what knows how far the executor of a run with these terms has come.
	Observer func(run.Terms) engine.Observer[run.State]
	// Refresh brings the journal up to date with all the work that goes on elsewhere. The engine must be open.
	Refresh func(context.Context)
}

// Load reads a run as it stands now. An empty id means the latest of this repository.
func (svc *Service) Load(ctx context.Context, id string) (run.State, error) {
	id, err := svc.RunID(ctx, id)
	if err != nil {
		return run.State{}, err
	}
	state, err := svc.Engine().Load(ctx, id)
	if err == nil && svc.Observer(state.Terms).Refresh(ctx, state) {
		return svc.Engine().Load(ctx, id)
	}
	return state, err
}

// RunID opens the state folder, and fills in an id that was left out.
func (svc *Service) RunID(ctx context.Context, id string) (string, error) {
	state, err := svc.OpenEngine(ctx)
	if err != nil || id != "" {
		return strings.TrimPrefix(id, "#"), err // as lists print it
	}
	root, _, err := svc.Root()
	if err != nil {
		return "", fault.New(fault.NotARepository, "%s is in no repository, so name the run", svc.Dir()).
			Then("landrail list")
	}
	runs, err := state.Journal.Runs(ctx, journal.Filter{Root: root, Limit: 1})
	if err != nil {
		return "", err
	}
	if len(runs) == 0 {
		return "", fault.New(fault.RunNotFound, "this repository has no run yet").Then(`landrail run "what to change"`)
	}
	return svc.BestOf(ctx, runs[0].ID)
}
