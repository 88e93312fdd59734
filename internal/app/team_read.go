package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/team"
	"github.com/landrail/landrail/internal/team/remote"
)

const (
	// readPatience is how long a command that only reads waits for the remote, and askPatience for Temporal.
	readPatience, askPatience = 10 * time.Second, 2 * time.Second
	// freshFor spares the remote the reads of one command, and silentFor spares the person a second wait in vain.
	freshFor, silentFor = time.Second, 30 * time.Second
)

// A syncAttempt is one attempt to take in a run's checkpoints.
type syncAttempt struct {
	at  time.Time
	err error
}

// catchUpAll takes in the checkpoints of every run and workflow that is away.
func (a *App) catchUpAll(ctx context.Context) {
	if _, err := os.Lstat(a.teamDir()); err != nil {
		return
	}
	runs, _ := a.engine.Journal.Runs(
		ctx,
		journal.Filter{Statuses: []string{string(run.StatusRunning)}},
	) // the caller's own read reports an error
	var states []run.State
	for _, run := range runs {
		if state, err := a.engine.Load(ctx, run.ID); err == nil {
			states = append(states, state)
		}
	}
	a.catchUp(ctx, states...)
	a.catchUpWorkflows(ctx)
}

// catchUp takes in the checkpoints of those runs that are away, and reports
// whether it looked. It never fails: Stale tells what it could not do.
func (a *App) catchUp(ctx context.Context, states ...run.State) bool {
	states = slices.DeleteFunc(states, func(s run.State) bool {
		// A holder follows the run, and takes them in itself.
		return s.Terms.Team == "" || s.Status != run.StatusRunning || a.looks == nil ||
			time.Since(a.looks[s.Run].at) < freshFor ||
			a.engine.Held(s.Run)
	})
	if len(states) == 0 {
		return false
	}
	remote, results, err := a.readChains(ctx, states)
	for i, state := range states {
		failure := err
		if failure == nil {
			failure = results[i].Err
			if failure == nil {
				failure = a.takeIn(ctx, remote, state, results[i].Chain)
			}
		}
		a.looks[state.Run] = syncAttempt{at: time.Now(), err: failure}
	}
	return true
}

func (a *App) readChains(ctx context.Context, states []run.State) (*remote.Remote, []remote.Result, error) {
	var ids []string
	for _, state := range states {
		ids = append(ids, state.Terms.Team)
	}
	return a.readChainsOf(ctx, ids)
}

func (a *App) readChainsOf(
	ctx context.Context,
	ids []string,
) (teamRemote *remote.Remote, results []remote.Result, err error) {
	teamRemote, err = a.askRemote(ctx, func(ctx context.Context, teamRemote *remote.Remote) (err error) {
		results, err = teamRemote.ReadAll(ctx, remote.Runs, ids...)
		return err
	})
	return teamRemote, results, err
}

// askRemote bounds a read on behalf of a command that has something to show without it.
func (a *App) askRemote(ctx context.Context, ask func(context.Context, *remote.Remote) error) (*remote.Remote, error) {
	_, remote, err := a.teamRemote(ctx)
	if err != nil {
		return nil, err
	}
	silent := filepath.Join(a.teamDir(), "silent")
	noAnswer := fault.New(
		fault.RemoteUnreachable,
		"the team's remote %s gave no answer within %s",
		remote,
		readPatience,
	)
	if info, err := os.Stat(silent); err == nil && time.Since(info.ModTime()).Abs() < silentFor {
		return nil, noAnswer
	}
	limited, cancel := context.WithTimeout(ctx, readPatience)
	defer cancel()
	if err = ask(limited, remote); err != nil && errors.Is(limited.Err(), context.DeadlineExceeded) {
		_ = privatefs.WriteFile(silent, nil) // without it, the next command waits again
		err = noAnswer
	}
	return remote, err
}

func (a *App) takeIn(ctx context.Context, remote *remote.Remote, state run.State, chain *remote.Chain) error {
	marks, err := a.engine.Marks(ctx, state.Run)
	if err != nil || len(marks) > 0 && marks[len(marks)-1].Checkpoint == chain.Tip() {
		return err
	}
	repo, err := a.workspace(ctx, state.Terms)
	if err != nil {
		return err
	}
	run, err := a.engine.Claim(ctx, state.Run)
	if fault.Is(err, fault.RunBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer run.Release() //nolint:errcheck // closing a lock file loses nothing
	if now, err := a.engine.Marks(ctx, state.Run); err != nil || len(now) != len(marks) {
		return err // another process was quicker, and its chain may be the newer
	}
	return team.Owner{
		Engine: a.engine,
		Run:    run,
		Repo:   repo,
		Remote: remote,
	}.Pull(
		ctx,
		chain,
		a.postingQuestions(ctx, Detached.Event),
	)
}
