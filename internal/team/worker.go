package team

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/notify"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/team/remote"
	"github.com/landrail/landrail/internal/team/temporal"
)

// longWait is the pause from which a run waits in Temporal, and not in a worker.
const longWait = time.Minute

// A Worker does the steps of the team's runs and workflows with this machine's agents, credentials and sandbox.
type Worker struct {
	Client *Client
	// Performer sets up for one step of a run, with its files in logs. It adds to the terms those of the wanted
	// agents that this machine has. The lock is closed after the step.
	Performer func(
		ctx context.Context,
		user config.User,
		terms *run.Terms,
		wanted []run.Agent,
		logs string,
	) (performer *step.Performer, lock io.Closer, err error)
	// Site returns a folder as a place for tasks.
	Site func(dir string) *execute.Site
	// Unready has a line for each agent that cannot be called now.
	Unready func() ([]string, error)
	// Deliver sends a scheduled task's result to its channel, and logs a failure.
	Deliver func(ctx context.Context, channel string, result notify.Result, log func(line string))
	// Log is given lines for the operator, from any goroutine.
	Log func(line string)
}

func (w Worker) logf(format string, args ...any) { w.Log(fmt.Sprintf(format, args...)) }

// Serve takes steps from the team's queue until ctx ends.
func (w Worker) Serve(ctx context.Context) error {
	user, teamRemote, err := w.Client.openRemote(ctx)
	if err != nil {
		return err
	}
	backend, err := w.checkMachine(ctx, user)
	if err != nil {
		return err
	}
	client, err := temporal.Dial(ctx, user.Temporal, w.Client.Env())
	if err != nil {
		return err
	}
	defer client.Close()
	return client.Work(ctx, temporal.Worker{
		Concurrency: user.Team.Worker.Concurrency,
		Ready: func() {
			w.logf(
				"taking steps from %s at %s, recorded on %s",
				user.Temporal.TaskQueue,
				user.Temporal.Address,
				teamRemote,
			)
		},
		HandedBack: w.handedBack,
		Fire:       w.fire,
		Step: func(ctx context.Context, id string) (temporal.Progress, error) {
			progress, err := w.step(ctx, id, backend)
			if errors.Is(err, remote.ErrMoved) {
				w.logf("%s went on without this worker", id)
				return temporal.Progress{Working: true}, nil
			}
			return progress, err
		},
	})
}

// checkMachine refuses a machine that could serve no one, and names its sandbox back end.
func (w Worker) checkMachine(ctx context.Context, user config.User) (string, error) {
	// A worker that the team does not know would pay for steps that no one can read.
	if _, err := w.Client.nameInTeam(ctx, user.Team); err != nil {
		return "", err
	}
	unready, err := w.Unready()
	if err != nil {
		return "", err
	}
	for _, line := range unready {
		w.Log(line)
	}
	backend, err := sandbox.Select(user.Sandbox, w.Client.Host(""))
	if err != nil {
		return "", err
	}
	if err := sandbox.Probe(ctx, backend, w.Client.Scratch()); err != nil {
		return "", err
	}
	return backend.Name(), nil
}

func (w Worker) handedBack(id string, err error) {
	if why := fault.From(err); why.Next != "" {
		w.logf("%s handed back, %s: %s (%s)", id, why.Code, why.Message, why.Next)
	} else {
		w.logf("%s handed back, %s: %s", id, why.Code, why.Message)
	}
}

// fire is a temporal.Firer.
func (w Worker) fire(ctx context.Context, scheduleID string, at time.Time) (string, error) {
	_, teamRemote, err := w.Client.openRemote(ctx)
	if err != nil {
		return "", err
	}
	id, err := Fire(ctx, teamRemote, scheduleID, at)
	if err == nil && id == "" {
		w.logf("%s: a tick was skipped, since an earlier one has not ended", scheduleID)
	}
	return id, err
}

// step does one step of the chain with that id, in the sandbox back end of that name.
func (w Worker) step(ctx context.Context, id, backend string) (temporal.Progress, error) {
	user, teamRemote, err := w.Client.openRemote(ctx)
	if err != nil {
		return temporal.Progress{}, err
	}
	chain, err := teamRemote.Read(ctx, remote.Runs, id)
	if err != nil {
		return temporal.Progress{}, err
	}
	if len(chain.Checkpoints) == 0 || len(chain.Checkpoints[0].Events) == 0 {
		return temporal.Progress{}, fault.New(fault.RunNotFound, "%s has no run %s", teamRemote, id).
			Then("check team.remote in this worker's config.yaml")
	}
	if IsWorkflow(chain) {
		return w.stepWorkflow(ctx, user, teamRemote, chain)
	}
	user.Sandbox = backend
	return w.stepRun(ctx, user, teamRemote, chain)
}

func (w Worker) stepRun(
	ctx context.Context,
	user config.User,
	teamRemote *remote.Remote,
	chain *remote.Chain,
) (progress temporal.Progress, err error) {
	session, err := NewWorkerSession(teamRemote, chain)
	if err != nil || !session.AtWork() {
		return progress, err
	}
	next, _ := run.Next(session.State()).(run.Began)
	if wait := time.Until(next.Step.Until); next.Step.Kind == run.Wait && next.Step.Timeout == 0 && wait > longWait {
		return temporal.Progress{Working: true, Wait: wait}, nil
	}
	theirs := session.State().Terms
	if err := Permit(theirs, user, user.Sandbox); err != nil {
		return progress, err
	}
	logs, err := privatefs.NewScratch(w.Client.Scratch(), "step-")
	if err != nil {
		return progress, err
	}
	defer logs.Remove() //nolint:errcheck // the next step removes what is left
	terms := Localise(theirs, filepath.Join(w.Client.ProjectsDir(), session.Project()), user.Sandbox)
	performer, lock, err := w.Performer(ctx, user, &terms, theirs.Roles.Agents, logs.Dir)
	if err != nil {
		return progress, err
	}
	defer lock.Close()

	err = session.Work(ctx, performer, terms, func(s run.State, event run.Event) {
		switch e := event.(type) {
		case run.Began:
			w.logf("%s %s %s", chain.ID, e.Step.Label(), e.Step.Agent)
		case run.Halted:
			w.logf("%s is %s", chain.ID, s.Status)
		}
	})
	return temporal.Progress{Working: session.AtWork()}, errors.Join(unlessStopped(ctx, err), performer.Close())
}

// unlessStopped drops the error of a step that a person stopped. What it left is saved, and they record the halt.
func unlessStopped(ctx context.Context, err error) error {
	if errors.Is(context.Cause(ctx), temporal.ErrStopped) && fault.Is(err, fault.Interrupted) {
		return nil
	}
	return err
}
