package team

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/team/remote"
)

// A Owner is the person's end of a coding run that this process holds. Its journal
// names full trees, and the chain the same trees less their excluded files.
type Owner struct {
	Engine *engine.Engine
	Run    *engine.Run
	Repo   *workspace.Repo
	Remote *remote.Remote
}

// Read fetches the run's chain.
func (h Owner) Read(ctx context.Context) (*remote.Chain, error) {
	return h.Remote.Read(ctx, remote.Runs, h.Run.State().Terms.Team)
}

func (h Owner) filter(ctx context.Context) (*workspace.Filter, error) {
	s := h.Run.State()
	return h.Repo.Filter(ctx, s.Run, s.Terms.Base, s.Terms.View)
}

// Send pushes all that was recorded here since the run came home, and then
// records more, which it pushes too. A run that is running is then away.
func (h Owner) Send(ctx context.Context, chain *remote.Chain, more ...run.Event) error {
	events, err := unshared(ctx, h.Run.Held, more)
	if err != nil {
		return err
	}
	entry, err := h.export(ctx, events)
	if err != nil {
		return err
	}
	entry.Events, err = unsent(ctx, h.Engine, h.Run.State().Run, chain, entry.Events)
	if err != nil {
		return err
	}
	entry.Files, err = newFiles(h.Engine.Dir(h.Run.State().Run), chain)
	if err != nil {
		return err
	}
	if err := h.Remote.Append(ctx, chain, entry); err != nil {
		return err
	}
	return h.Run.Share(ctx, chain.Tip(), more...)
}

func (h Owner) export(ctx context.Context, events []run.Event) (entry remote.Entry, err error) {
	filter, err := h.filter(ctx)
	if err != nil {
		return entry, err
	}
	entry.Store = h.Repo.Store()
	for i, event := range events {
		events[i], err = run.MapTrees(
			impersonal(event),
			func(full string) (string, error) { return filter.Export(ctx, full) },
		)
		if err != nil {
			return entry, err
		}
		entry.Trees = append(entry.Trees, run.Trees(events[i])...)
	}
	entry.Events, err = Encode(run.Encode, events...)
	return entry, err
}

// impersonal takes out what describes only the person's machine, and what no worker may use.
func impersonal(event run.Event) run.Event {
	names := func(members []run.Agent) (named []run.Agent) {
		for _, m := range members {
			m.Profile = agent.Profile{Name: m.Profile.Name, Agent: config.Agent{Vendor: m.Profile.Vendor}}
			named = append(named, m)
		}
		return named
	}
	switch e := event.(type) {
	case run.Started:
		// The digest lets a worker keep one repository's copies and caches together.
		e.Terms.Root = fmt.Sprintf("%x", sha256.Sum256([]byte(e.Terms.Root)))
		e.Terms.Roles.Agents, e.Terms.Base.Conversion.LFSStorage = names(e.Terms.Roles.Agents), ""
		return e
	case run.Resumed:
		e.Agents = names(e.Agents)
		return e
	case run.Decided:
		if e.To != nil {
			e.To = &names([]run.Agent{*e.To})[0]
		}
		return e
	}
	return event
}

// Pull records what workers have added to the chain, one checkpoint at a time, for as long as the run is away.
func (h Owner) Pull(ctx context.Context, chain *remote.Chain, watch engine.Watcher[run.State, run.Event]) error {
	points, err := unmarked(ctx, h.Engine, h.Run.State().Run, chain)
	if err != nil || len(points) == 0 {
		return err
	}
	filter, err := h.filter(ctx)
	if err != nil {
		return err
	}
	return takeIn(ctx, h.Run.Held, points, watch, func(point remote.Checkpoint) ([]run.Event, error) {
		events, err := h.localise(ctx, filter, point)
		if err != nil {
			return nil, err
		}
		return events, writeFiles(ctx, h.Remote, []remote.Checkpoint{point}, h.Engine.Dir(h.Run.State().Run))
	})
}

// localise gives a checkpoint's events full trees, and works out again whatever this machine can.
func (h Owner) localise(ctx context.Context, filter *workspace.Filter, point remote.Checkpoint) ([]run.Event, error) {
	events, err := Decode(run.Decode, point.Events)
	if err != nil {
		return nil, err
	}
	state := h.Run.State()
	base := state.Terms.Base
	for i, event := range events {
		event, err := run.MapTrees(
			event,
			func(filtered string) (string, error) { return filter.Import(ctx, h.Remote.Store(), filtered) },
		)
		if err != nil {
			return nil, err
		}
		switch e := event.(type) {
		case run.Prepared:
			e.Excluded, err = h.Repo.Import(ctx, base, state.Terms.View)
			event = e
		case run.Saved:
			// With a secret, a path may be redacted, and the candidate is refused anyway.
			if c := e.Candidate; c != nil && c.Tree != base.Tree && len(c.Secrets) == 0 {
				c.Files, err = h.Repo.Changes(ctx, base.Tree, c.Tree)
			}
		case run.Halted:
			// The worker's words may name a filtered tree.
			if own, halts := run.Next(state).(run.Halted); halts && own.Status == e.Status && own.Fault != nil &&
				e.Fault != nil &&
				own.Fault.Code == e.Fault.Code {
				event = own
			}
		}
		events[i] = event
		if err != nil {
			return nil, err
		}
		if run.Admit(state, event) != nil || !run.ByWorker(state, event) {
			return events[:i+1], nil // for the engine to refuse
		}
		state = run.Apply(state, event)
	}
	return events, nil
}
