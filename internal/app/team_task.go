package app

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/team"
	"github.com/landrail/landrail/internal/team/remote"
	"github.com/landrail/landrail/internal/team/temporal"
)

// teamFor gives a workflow to the team's workers if the user's engine says so, and returns its id there. It is static.
func (a *App) teamFor(
	request TaskRequest,
	m *manifest.Manifest,
	w manifest.Workflow,
	terms task.Terms,
) (string, error) {
	user, err := config.LoadUser(a.paths)
	switch {
	case err != nil:
		return "", err
	case user.OnTemporal() && !request.Local && terms.Mode == task.Run:
	case request.Detach:
		return "", onlyTeamsDetach()
	default:
		return "", nil
	}
	if err := requireLocal(team.WorkflowObstacle(w, terms)); err != nil {
		return "", err
	}
	return remote.NewID(), a.refuseStoredSecrets(m)
}

func onlyTeamsDetach() error {
	return fault.New(fault.Usage, "only a workflow that goes to a team's workers can be detached").Then("drop --detach")
}

// A teamWorkflow is a workflow that this process holds, and whose tasks the team's workers run.
type teamWorkflow struct {
	team.WorkflowOwner
	app     *App
	user    config.User
	watcher TaskWatcher
	// manifest is nil until it is needed, and then read from the chain.
	manifest *manifest.Manifest
	// heard has what is known here of each task's latest attempt.
	heard map[string]*Execution
}

func (a *App) teamWorkflow(ctx context.Context, held engine.Workflow, watcher TaskWatcher) (*teamWorkflow, error) {
	user, remote, err := a.teamRemote(ctx)
	home := team.WorkflowOwner{Workflow: held, Engine: a.engine, Remote: remote}
	return &teamWorkflow{WorkflowOwner: home, app: a, user: user, watcher: watcher, heard: map[string]*Execution{}}, err
}

// orderedManifest reads the manifest that a chain began with, which must be the one of that digest.
func (a *App) orderedManifest(order team.Order, digest string) (*manifest.Manifest, error) {
	m, err := a.LoadManifest("-", strings.NewReader(order.Manifest))
	if err == nil && m.Digest != digest {
		err = fault.New(fault.CheckpointInvalid, "the team's remote has the manifest %s in the place of %s", m.Digest, digest).
			Then("find out who wrote that checkpoint")
	}
	return m, err
}

// delegate is drive for a team's workflow. m may be nil once the workflow has been sent.
func (a *App) delegate(
	ctx context.Context,
	held engine.Workflow,
	m *manifest.Manifest,
	watcher TaskWatcher,
	detach bool,
) (*WorkflowReport, error) {
	w, err := a.teamWorkflow(ctx, held, watcher)
	w.manifest = m
	switch s := held.State(); {
	case held.AtWork() && err == nil:
		err = w.handOver(ctx, detach)
	case held.AtWork():
	case team.TickTime(s.Terms.Team).IsZero():
		err = nil
	case err == nil: // its schedule skips ticks until the workers know that it is over
		if err = w.send(ctx); err != nil {
			err = fault.New(fault.From(err).Code, "the workers have not been told that %s is %s: %w", s.ID, s.Status, err).
				Then("landrail task resume %s", s.ID)
		}
	}
	if err != nil && held.AtWork() && !held.Delegated() {
		err = held.Halt(ctx, w.watch, err)
	}
	report := a.withTeamTasks(ctx, held.State(), workflowReport(held.State(), nil))
	for _, p := range held.State().Tasks {
		if x := w.heard[p.ID]; x != nil {
			report.warn(p.ID, x.Warnings)
		}
	}
	return report, err
}

// handOver gives the workflow to the workers and, unless detached, follows it until it halts.
func (w *teamWorkflow) handOver(ctx context.Context, detach bool) error {
	ctx, release := w.Stoppable(ctx)
	defer release()
	client, err := temporal.Dial(ctx, w.user.Temporal, w.app.env)
	if err != nil {
		return err
	}
	defer client.Close()
	if err = w.send(ctx); err == nil {
		if err = client.Wake(ctx, w.State().Terms.Team); err != nil {
			err = fault.From(err).Then("landrail task resume %s", w.State().ID)
		}
	}
	if err == nil && !detach {
		err = w.follow(ctx, client)
	}
	if ctx.Err() != nil && w.Delegated() {
		return w.recall(context.WithoutCancel(ctx))
	}
	return err
}

func (w *teamWorkflow) send(ctx context.Context) error {
	if w.Delegated() {
		return nil
	}
	chain, err := w.Read(ctx)
	if err != nil {
		return err
	}
	return w.sendOn(ctx, chain)
}

func (w *teamWorkflow) sendOn(ctx context.Context, chain *remote.Chain, more ...task.Event) error {
	store, err := w.app.approvalStore(ctx)
	if err != nil {
		return err
	}
	answers, err := store.Answers(ctx, w.State().Terms.Workflow)
	if err != nil {
		return err
	}
	var order team.Order
	if w.manifest != nil {
		order.Manifest = string(w.manifest.Canonical)
	}
	return w.Send(ctx, chain, order, answers, more...)
}

// follow shows the workers' steps until the workflow is home again. It outlasts an absent remote.
func (w *teamWorkflow) follow(ctx context.Context, client *temporal.Client) error {
	pause := firstFollowPause
	heard := time.Now()
	tip := ""
	noted := ""
	for w.Delegated() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		pause = min(pause*5/4, lastFollowPause)
		chain, err := w.Read(ctx)
		if err == nil {
			err = w.receive(ctx, chain)
		}
		var note string
		switch s := w.State(); {
		case fault.Is(err, fault.RemoteUnreachable):
			note = "the workers may be further on: " + fault.From(err).Message
		case err != nil:
			return err
		case chain.Tip() != tip:
			pause = firstFollowPause
			heard = time.Now()
			tip = chain.Tip()
			noted = ""
		case time.Since(heard) > followPatience:
			heard = time.Now()
			if wait := waitOf(
				ctx,
				client,
				s.Terms.Team,
				s.Pending != nil,
				"",
			); wait != nil &&
				wait.For == report.WaitResume {
				_ = client.Wake(ctx, s.Terms.Team) // the next round tries again
			} else if wait != nil {
				note = s.ID + " waits " + wait.Message
			}
		}
		if w.watcher.Note != nil && note != "" && note != noted {
			noted = note
			w.watcher.Note(note)
		}
	}
	return nil
}

// recall ends the workers' work on the workflow, and brings it home.
func (w *teamWorkflow) recall(ctx context.Context) error {
	id := w.State().ID
	client, unheard := temporal.Dial(ctx, w.user.Temporal, w.app.env)
	if unheard == nil {
		defer client.Close()
		unheard = client.Stop(ctx, w.State().Terms.Team)
	}
	for {
		chain, err := w.Read(ctx)
		if err == nil {
			err = w.receive(ctx, chain)
		}
		switch {
		case !w.Delegated():
			return nil
		case fault.Is(err, fault.RemoteUnreachable):
			return fault.New(fault.RemoteUnreachable, "the stop of %s is not recorded: %w", id, err).
				Then("landrail stop %s", id)
		case unheard != nil && (err != nil || w.State().Pending != nil):
			return fault.New(fault.From(unheard).Code, "the worker that has %s could not be told to stop: %w", id, unheard).
				Then("landrail stop %s", id)
		case err != nil: // what cannot be believed must not keep the person from ending it
			return w.Halt(
				ctx,
				w.watch,
				fault.New(fault.From(err).Code, "%s was stopped without the workers' latest steps: %w", id, err),
			)
		}
		// The push fences a worker that has not heard.
		if err := w.sendOn(ctx, chain, task.Halt(w.State(), context.Canceled)); !errors.Is(err, remote.ErrMoved) {
			return err
		}
	}
}

// recallWorkflow stops a workflow that is away, and that no process follows.
func (a *App) recallWorkflow(ctx context.Context, id string) error {
	held, err := a.engine.ClaimWorkflow(ctx, id)
	if err != nil {
		return err
	}
	defer held.Release() //nolint:errcheck // closing a lock file loses nothing
	if !held.Delegated() {
		return nil
	}
	w, err := a.teamWorkflow(ctx, held, TaskWatcher{})
	if err != nil {
		return err
	}
	return w.recall(ctx)
}

// sentManifest is the manifest of a team's workflow as the workers have it, or nil if they do not.
func (a *App) sentManifest(ctx context.Context, s task.State) (*manifest.Manifest, error) {
	if s.Terms.Team == "" {
		return nil, nil
	}
	if marks, err := a.engine.Marks(ctx, s.ID); err != nil || len(marks) == 0 {
		return nil, err
	}
	_, teamRemote, err := a.teamRemote(ctx)
	if err != nil {
		return nil, err
	}
	chain, err := teamRemote.Read(ctx, remote.Runs, s.Terms.Team)
	if err != nil {
		return nil, err
	}
	return a.manifestOf(ctx, teamRemote, chain, s.Terms.Digest)
}

func (a *App) manifestOf(
	ctx context.Context,
	remote *remote.Remote,
	chain *remote.Chain,
	digest string,
) (*manifest.Manifest, error) {
	order, err := team.OrderOf(ctx, remote, chain)
	if err != nil {
		return nil, err
	}
	return a.orderedManifest(order, digest)
}
