package team

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/mail"
	"github.com/landrail/landrail/internal/team/remote"
)

// A runOwner is the person's end of a coding run that this process holds. Its journal
// names full trees, and the chain the same trees less their excluded files.
type runOwner struct {
	job    engine.Job[run.State, run.Event, run.Step]
	engine *engine.Engine
	repo   *workspace.Repo
	remote *remote.Remote
}

// Prepare saves the person's own edits that a killed process left behind, since those are on this machine.
func (o runOwner) Prepare(ctx context.Context) error {
	s := o.job.Held.State()
	if !s.Unsaved() || s.Pending.Agent != "" {
		return nil
	}
	return o.job.Held.Step(ctx, o.job.Performer, o.job.Watch, run.Next(s).(run.Began).Step)
}

func (o runOwner) filter(ctx context.Context) (*workspace.Filter, error) {
	s := o.job.Held.State()
	return o.repo.Filter(ctx, s.Run, s.Terms.Base, s.Terms.View)
}

// Send pushes all that was recorded here since the workers gave the run back, and then records
// more, which it pushes too. A run that is running is then delegated.
func (o runOwner) Send(ctx context.Context, chain *remote.Chain, more ...run.Event) error {
	events, err := unshared(ctx, o.job.Held, more)
	if err != nil {
		return err
	}
	entry, err := o.export(ctx, events)
	if err != nil {
		return err
	}
	entry.Events, err = unsent(ctx, o.engine, o.job.Held.State().Run, chain, entry.Events)
	if err != nil {
		return err
	}
	entry.Files, err = newFiles(o.engine.Dir(o.job.Held.State().Run), chain)
	if err != nil {
		return err
	}
	if err := o.remote.Append(ctx, chain, entry); err != nil {
		return err
	}
	return o.job.Held.Share(ctx, chain.Tip(), more...)
}

func (o runOwner) export(ctx context.Context, events []run.Event) (entry remote.Entry, err error) {
	filter, err := o.filter(ctx)
	if err != nil {
		return entry, err
	}
	entry.Store = o.repo.Store()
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
	names := func(enlisted []run.Agent) (named []run.Agent) {
		for _, m := range enlisted {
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

// Pull records what workers have added to the chain, one checkpoint at a time, while the run is delegated.
func (o runOwner) Pull(ctx context.Context, chain *remote.Chain) error {
	points, err := unmarked(ctx, o.engine, o.job.Held.State().Run, chain)
	if err != nil || len(points) == 0 {
		return err
	}
	filter, err := o.filter(ctx)
	if err != nil {
		return err
	}
	watch := func(s run.State, event run.Event) {
		o.postQuestion(ctx, s, event)
		o.job.Watch(s, event)
	}
	return pullCheckpoints(ctx, o.job.Held, points, watch, func(point remote.Checkpoint) ([]run.Event, error) {
		events, err := o.localise(ctx, filter, point)
		if err != nil {
			return nil, err
		}
		return events, writeFiles(ctx, o.remote, []remote.Checkpoint{point}, o.engine.Dir(o.job.Held.State().Run))
	})
}

// localise gives a checkpoint's events full trees, and works out again whatever this machine can.
func (o runOwner) localise(
	ctx context.Context,
	filter *workspace.Filter,
	point remote.Checkpoint,
) ([]run.Event, error) {
	events, err := Decode(run.Decode, point.Events)
	if err != nil {
		return nil, err
	}
	state := o.job.Held.State()
	base := state.Terms.Base
	for i, event := range events {
		event, err := run.MapTrees(
			event,
			func(filtered string) (string, error) { return filter.Import(ctx, o.remote.Store(), filtered) },
		)
		if err != nil {
			return nil, err
		}
		switch e := event.(type) {
		case run.Prepared:
			e.Excluded, err = o.repo.Import(ctx, base, state.Terms.View)
			event = e
		case run.Saved:
			// With a secret, a path may be redacted, and the candidate is refused anyway.
			if c := e.Candidate; c != nil && c.Tree != base.Tree && len(c.Secrets) == 0 {
				c.Files, err = o.repo.Changes(ctx, base.Tree, c.Tree)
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

// postQuestion adds to the run's mail the question that an agent has halted it with, as a local run does.
func (o runOwner) postQuestion(ctx context.Context, s run.State, event run.Event) {
	halted, _ := event.(run.Halted)
	open := s.OpenQuestion()
	if halted.Fault == nil || halted.Fault.Code != fault.AnswerNeeded || open == nil {
		return
	}
	message := mail.Message{Run: s.Run, Kind: mail.Question, From: mail.Agent, Agent: open.Agent, Text: open.Question}
	_ = mail.Box{Journal: o.engine.Journal}.Send(ctx, message) // the run's own record has the question too
}
