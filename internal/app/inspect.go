package app

import (
	"context"
	"io"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// Status reports a run. An empty id means the latest of this repository.
func (a *App) Status(ctx context.Context, id string) (*report.Report, error) {
	state, err := a.load(ctx, id)
	if err != nil {
		return nil, err
	}
	report := a.withWorkersWait(ctx, state, a.withTeam(ctx, a.report(state)))
	return a.withQuestions(ctx, a.withMail(ctx, a.withWait(ctx, state, a.withRace(ctx, state, report))))
}

// List returns the newest runs of this repository, or of all of them when all
// is set or the working folder is in none.
func (a *App) List(ctx context.Context, all bool, limit int) ([]journal.Summary, error) {
	state, err := a.state(ctx)
	if err != nil {
		return nil, err
	}
	filter := journal.Filter{Limit: limit}
	if !all {
		filter.Root, err = a.projectRoot(ctx)
		if err != nil {
			return nil, err
		}
	}
	return state.List(ctx, filter)
}

// Diff writes the patch from a run's base to its candidate, with known secrets
// redacted, and reports the run at that candidate.
func (a *App) Diff(ctx context.Context, id string, out io.Writer) (*report.Report, error) {
	state, err := a.load(ctx, id)
	if err != nil {
		return nil, err
	}
	return a.report(state), a.patch(ctx, state, state.Terms.Base.Tree, state.Candidate.Tree, out)
}

// Patch is Diff between any two trees that the run has had, so that what is
// shown stays one tree's even while the run moves on.
func (a *App) Patch(ctx context.Context, id, from, to string, out io.Writer) error {
	state, err := a.load(ctx, id)
	if err != nil {
		return err
	}
	return a.patch(ctx, state, from, to, out)
}

func (a *App) patch(ctx context.Context, state run.State, from, to string, out io.Writer) error {
	if from == to {
		return nil
	}
	performer, agentSet, err := a.performer(ctx, state.Terms)
	if err != nil {
		return err
	}
	if err := performer.RecallSecrets(ctx, state); err != nil {
		return err
	}
	err = writePatch(ctx, performer.Repo, agentSet.secrets, state.Run, from, to, out)
	if done := state.Status == run.StatusLanded || state.Status == run.StatusRejected; done && proc.ExitCode(err) > 0 {
		err = fault.New(fault.WrongState, "run %s is %s, and its trees cannot be read, as when gc has removed them: %w", state.Run, state.Status, err).
			Then("landrail status %s", state.Run)
	}
	return err
}

func (a *App) load(ctx context.Context, id string) (run.State, error) {
	id, err := a.runID(ctx, id)
	if err != nil {
		return run.State{}, err
	}
	state, err := a.engine.Load(ctx, id)
	if err == nil && a.catchUp(ctx, state) {
		return a.engine.Load(ctx, id)
	}
	return state, err
}

// runID opens the state folder, and fills in an id that was left out.
func (a *App) runID(ctx context.Context, id string) (string, error) {
	state, err := a.state(ctx)
	if err != nil || id != "" {
		return strings.TrimPrefix(id, "#"), err // as lists print it
	}
	root, _, err := a.root()
	if err != nil {
		return "", fault.New(fault.NotARepository, "%s is in no repository, so name the run", a.dir).
			Then("landrail list")
	}
	runs, err := state.Journal.Runs(ctx, journal.Filter{Root: root, Limit: 1})
	if err != nil {
		return "", err
	}
	if len(runs) == 0 {
		return "", fault.New(fault.RunNotFound, "this repository has no run yet").Then(`landrail run "what to change"`)
	}
	return a.bestOf(ctx, runs[0].ID)
}
