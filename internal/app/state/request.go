package state

import (
	"context"
	"encoding/json"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/store/journal"
)

// A Request is one command, or one call to a server, in a working folder. It is safe for concurrent use.
type Request struct {
	*State
	dir  string
	held *resources
}

// resources are what a request holds until it is closed.
type resources struct {
	began  time.Time
	engine atomic.Pointer[engine.Engine] // opened on first need, so that a dry run writes nothing

	mu sync.Mutex
	// repositories keeps gc out of each repository that was opened, by its private folder.
	repositories map[string]io.Closer
	forgeTokens  []string

	notifying sync.WaitGroup
}

// Request begins a request in an absolute working folder. The caller closes it.
func (s *State) Request(dir string) *Request {
	return &Request{State: s, dir: dir, held: &resources{began: time.Now(), repositories: map[string]io.Closer{}}}
}

// In returns the same request in another working folder. Closing either one closes both.
func (req *Request) In(dir string) *Request {
	return &Request{State: req.State, dir: dir, held: req.held}
}

// Dir is the absolute working folder.
func (req *Request) Dir() string { return req.dir }

// Close releases the request's repositories, waits for its notifications, and signs what it recorded.
// It leaves the State open.
func (req *Request) Close() {
	req.held.mu.Lock()
	for _, lock := range req.held.repositories {
		lock.Close() // closing a lock file loses nothing
	}
	clear(req.held.repositories)
	req.held.mu.Unlock()

	req.held.notifying.Wait()
	if opened := req.Engine(); opened != nil {
		req.endCheckpoints(context.Background(), opened.Journal)
	}
}

// OpenEngine opens the state folder, creating it if need be. It refuses one inside the working folder's repository.
func (req *Request) OpenEngine(ctx context.Context) (*engine.Engine, error) {
	if opened := req.Engine(); opened != nil {
		return opened, nil
	}
	// A repository of dotfiles is no project: it is refused when a command needs one.
	if root, err := workspace.Find(req.dir); err == nil && !workspace.HoldsHome(req.env, root) {
		if err := req.KeepStateOutside(root); err != nil {
			return nil, err
		}
	}
	for _, dir := range []string{req.paths.State, req.paths.Cache} {
		if err := privatefs.Dir(dir); err != nil {
			return nil, err
		}
	}
	opened, err := req.sharedEngine(ctx)
	if err != nil {
		return nil, err
	}
	if root, _, err := req.Root(); err == nil { // elsewhere, no runs can have moved here
		if _, err := req.followMoves(ctx, opened.Journal, root); err != nil {
			return nil, err
		}
	}
	req.held.engine.Store(opened)
	return opened, nil
}

// Engine returns the engine, or nil until this request has called OpenEngine.
func (req *Request) Engine() *engine.Engine { return req.held.engine.Load() }

// Note records an event that belongs to no run, with body as its JSON.
func (req *Request) Note(ctx context.Context, subject, kind string, body any) error {
	opened, err := req.OpenEngine(ctx)
	if err != nil {
		return err
	}
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return opened.Journal.Append(ctx, subject, journal.Record{Kind: kind, Body: data})
}

// lockRepository keeps gc out of a repository until the request is closed.
func (req *Request) lockRepository(ctx context.Context, private *workspace.Repo) error {
	req.held.mu.Lock()
	defer req.held.mu.Unlock()
	if req.held.repositories[private.Dir()] != nil {
		return nil
	}
	lock, err := private.Use(ctx)
	if err == nil {
		req.held.repositories[private.Dir()] = lock
	}
	return err
}
