// Package state opens what landrail keeps for one user: the configuration, the journal, the signing keys,
// the vault and the private repositories. A State lasts as long as its process, and gives each command or
// call a Request, which has the working folder and the locks.
package state

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
)

// A State is landrail for one user. It is safe for concurrent use, and touches no file until a request needs one.
type State struct {
	env   proc.Env
	paths config.Paths

	mu sync.Mutex
	// engines has the engine in use last. An earlier one had a journal that has been removed since.
	engines []*engine.Engine
	// journalFile identifies the file that the engine in use has open.
	journalFile fs.FileInfo

	notifications notifications
}

// New returns the State for the user's environment.
func New(env proc.Env) (*State, error) {
	paths, err := config.Locate(env)
	if err != nil {
		return nil, err
	}
	return &State{env: env, paths: paths, notifications: notifications{told: map[string]time.Time{}}}, nil
}

// Close releases the journal. Every request must have been closed.
func (s *State) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, opened := range s.engines {
		err = errors.Join(err, opened.Close())
	}
	s.engines = nil
	return err
}

// Env is the user's whole environment.
func (s *State) Env() proc.Env { return s.env }

// Paths names landrail's folders, whether or not they exist.
func (s *State) Paths() config.Paths { return s.paths }

// User reads the user's configuration. It reads the file each time, so that a long-lived process sees edits.
func (s *State) User() (config.User, error) { return config.LoadUser(s.paths) }

// sharedEngine opens the engine the first time, and again only if the journal's file has been removed or replaced.
func (s *State) sharedEngine(ctx context.Context) (*engine.Engine, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n := len(s.engines); n > 0 {
		current := s.engines[n-1]
		if now, err := os.Stat(current.Journal.Path()); err == nil && os.SameFile(now, s.journalFile) {
			if err := current.Journal.CheckFormat(ctx); err != nil {
				return nil, err
			}
			return current, nil
		}
	}
	opened, err := engine.Open(ctx, s.paths.State)
	if err != nil {
		return nil, err
	}
	file, err := os.Stat(opened.Journal.Path())
	if err == nil {
		err = s.beginCheckpoints(ctx, opened.Journal)
	}
	if err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	s.engines, s.journalFile = append(s.engines, opened), file
	return opened, nil
}
