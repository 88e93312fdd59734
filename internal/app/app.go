// Package app holds the typed operations that every front end shares. It
// prints nothing and asks nothing.
package app

import (
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/store/journal"
)

// An App is landrail for one user in one working folder.
type App struct {
	env    proc.Env
	dir    string
	paths  config.Paths
	engine *engine.Engine // opened on first need, so that a dry run writes nothing
	// inUse keeps gc out of each repository that was opened, by its private folder.
	inUse     map[string]io.Closer
	announcer *announcer
	// looks holds the last attempt to take in each team run's checkpoints. While it is nil, none is made.
	looks map[string]syncAttempt
}

// New returns an App for the user's environment and an absolute working folder.
func New(env proc.Env, dir string) (*App, error) {
	paths, err := config.Locate(env)
	if err != nil {
		return nil, err
	}
	announcer := &announcer{began: time.Now(), told: map[string]time.Time{}}
	return &App{
		env:       env,
		dir:       dir,
		paths:     paths,
		announcer: announcer,
		inUse:     map[string]io.Closer{},
		looks:     map[string]syncAttempt{},
	}, nil
}

func (a *App) releaseRepositories() {
	for _, use := range a.inUse {
		use.Close() // closing a lock file loses nothing
	}
}

// Close releases the journal and the repositories.
func (a *App) Close() error {
	a.releaseRepositories()
	if a.engine == nil {
		return nil
	}
	a.announcer.pending.Wait()
	a.endCheckpoints(context.Background())
	return a.engine.Close()
}

// state opens the state folder, creating it if need be.
func (a *App) state(ctx context.Context) (*engine.Engine, error) {
	if a.engine != nil {
		return a.engine, nil
	}
	// A repository of dotfiles is no project: it is refused when a command needs one.
	if root, err := workspace.Find(a.dir); err == nil && !workspace.HoldsHome(a.env, root) {
		if err := a.keepStateOutside(root); err != nil {
			return nil, err
		}
	}
	for _, dir := range []string{a.paths.State, a.paths.Cache} {
		if err := privatefs.Dir(dir); err != nil {
			return nil, err
		}
	}
	var err error
	a.engine, err = engine.Open(ctx, a.paths.State)
	if err != nil {
		return nil, err
	}
	return a.engine, a.beginCheckpoints(ctx)
}

// keepStateOutside refuses state folders that lie in the repository.
func (a *App) keepStateOutside(root string) error {
	for _, dir := range []string{a.paths.State, a.paths.Cache} {
		if proc.Within(proc.Resolved(root), proc.Resolved(dir)) {
			return fault.New(fault.UnsafePath, "landrail's state (%s) would be inside the repository %s", dir, root).
				Then("export LANDRAIL_HOME=<a folder outside the repository>")
		}
	}
	return nil
}

// host is the user's environment, with no PATH entry that leads into root or
// into the repository of the working folder.
func (a *App) host(root string) proc.Env {
	here, _ := workspace.Find(a.dir) // outside a repository there is nothing to drop
	return a.env.Outside(here).Outside(root)
}

// note records a person's decision that belongs to no run.
func note[T any](ctx context.Context, a *App, subject, kind string, body T) error {
	state, err := a.state(ctx)
	if err != nil {
		return err
	}
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return state.Journal.Append(ctx, subject, journal.Record{Kind: kind, Body: data})
}

// inFolder makes a path that the user gave absolute.
func (a *App) inFolder(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(a.dir, path)
}
