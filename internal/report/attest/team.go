package attest

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/evidence"
)

// signedSteps says which worker did which step of a team's run. It is nil for any other run.
func (r runReader) signedSteps(ctx context.Context) (*evidence.Team, error) {
	state := r.state
	if state.Terms.Team == "" {
		return nil, nil
	}
	team := &evidence.Team{ID: state.Terms.Team, Workers: []evidence.Worker{}}
	began := -1 // the worker that began the latest step
	err := r.engine.ReplayWorkers(ctx, state.Run, func(by engine.Mark, change engine.Change[run.State, run.Event]) {
		team.Checkpoint = by.Checkpoint
		i := slices.IndexFunc(team.Workers, func(w evidence.Worker) bool { return w.Fingerprint == by.Key })
		if i < 0 {
			i = len(team.Workers)
			team.Workers = append(
				team.Workers,
				evidence.Worker{Name: r.portable(by.Worker), Fingerprint: by.Key, Steps: []string{}},
			)
		}
		worker, pending := &team.Workers[i], change.Before.Pending
		switch event := change.Event.(type) {
		case run.Began:
			worker.Unfinished, began = append(worker.Unfinished, event.Step.Label()), i
		case run.Halted:
		default:
			if pending == nil || run.Apply(change.Before, event).Pending != nil {
				return
			}
			if began == i {
				worker.Unfinished = worker.Unfinished[:len(worker.Unfinished)-1]
			}
			worker.Steps, began = append(worker.Steps, pending.Label()), -1
		}
	})
	return team, err
}
