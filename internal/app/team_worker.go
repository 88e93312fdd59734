package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/team"
	"github.com/landrail/landrail/internal/team/remote"
	"github.com/landrail/landrail/internal/team/temporal"
)

// longWait is the pause from which a run waits in Temporal, and not in a worker.
const longWait = time.Minute

// workOnTemporal serves the team, and the schedules that this machine's journal has.
func (a *App) workOnTemporal(ctx context.Context, log func(line string)) error {
	if _, err := a.state(ctx); err != nil {
		return err
	}
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error { return a.fireSchedules(ctx, log) })
	both.Go(func() error {
		return a.workForTeam(ctx, func(format string, args ...any) { log(fmt.Sprintf(format, args...)) })
	})
	return both.Wait()
}

// workForTeam does the steps of the team's runs until ctx ends. Any goroutine may call say, with a line for the operator.
func (a *App) workForTeam(ctx context.Context, say func(format string, args ...any)) error {
	user, teamRemote, err := a.teamRemote(ctx)
	if err != nil {
		return err
	}
	// A worker that the team does not know would pay for steps that no one can read.
	if _, err := a.nameInTeam(ctx, user.Team); err != nil {
		return err
	}
	agents, err := a.Agents()
	if err != nil {
		return err
	}
	for _, info := range agents {
		if info.Problem != nil {
			say("cannot call %s: %s (%s)", info.Name, info.Problem.Message, info.Problem.Next)
		}
	}
	backend, err := sandbox.Select(user.Sandbox, a.host(""))
	if err == nil {
		err = sandbox.Probe(ctx, backend, step.Scratch(a.paths))
	}
	if err != nil {
		return err
	}
	client, err := temporal.Dial(ctx, user.Temporal, a.env)
	if err != nil {
		return err
	}
	defer client.Close()
	return client.Work(ctx, temporal.Worker{
		Concurrency: user.Team.Worker.Concurrency,
		Ready: func() {
			say(
				"taking steps from %s at %s, recorded on %s",
				user.Temporal.TaskQueue,
				user.Temporal.Address,
				teamRemote,
			)
		},
		HandedBack: func(id string, err error) {
			why := fault.From(err)
			if why.Next != "" {
				say("%s handed back, %s: %s (%s)", id, why.Code, why.Message, why.Next)
			} else {
				say("%s handed back, %s: %s", id, why.Code, why.Message)
			}
		},
		Fire: func(ctx context.Context, schedule string, at time.Time) (string, error) {
			return a.fireForTeam(ctx, schedule, at, say)
		},
		Step: func(ctx context.Context, id string) (temporal.Progress, error) {
			own := &App{
				env:       a.env,
				dir:       a.dir,
				paths:     a.paths,
				engine:    a.engine,
				announcer: a.announcer,
				inUse:     map[string]io.Closer{},
			}
			defer own.releaseRepositories()
			progress, err := own.stepForTeam(ctx, id, backend.Name(), say)
			if errors.Is(err, remote.ErrMoved) {
				say("%s went on without this worker", id)
				return temporal.Progress{Working: true}, nil
			}
			return progress, err
		},
	})
}

// stepForTeam does one step of a global id, in the sandbox back end of that name.
func (a *App) stepForTeam(
	ctx context.Context,
	id, backend string,
	say func(string, ...any),
) (temporal.Progress, error) {
	user, teamRemote, err := a.teamRemote(ctx)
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
	if team.IsWorkflow(chain) {
		return a.stepWorkflow(ctx, user, teamRemote, chain, say)
	}
	user.Sandbox = backend
	return a.stepRun(ctx, user, teamRemote, chain, say)
}

func (a *App) stepRun(
	ctx context.Context,
	user config.User,
	remote *remote.Remote,
	chain *remote.Chain,
	say func(string, ...any),
) (progress temporal.Progress, err error) {
	visit, err := team.NewWorkerSession(remote, chain)
	if err != nil || !visit.AtWork() {
		return progress, err
	}
	if next, _ := run.Next(visit.State()).(run.Began); next.Step.Kind == run.Wait && next.Step.Timeout == 0 &&
		time.Until(next.Step.Until) > longWait {
		return temporal.Progress{Working: true, Wait: time.Until(next.Step.Until)}, nil
	}
	performer, terms, err := a.visitor(ctx, user, visit)
	if err != nil {
		return progress, err
	}
	logs, err := privatefs.NewScratch(step.Scratch(a.paths), "step-")
	if err != nil {
		return progress, err
	}
	defer logs.Remove() //nolint:errcheck // the next step removes what is left
	performer.Logs = logs.Dir
	watch := func(state run.State, event run.Event) {
		switch e := event.(type) {
		case run.Began:
			say("%s %s %s", chain.ID, e.Step.Label(), e.Step.Agent)
		case run.Halted:
			say("%s is %s", chain.ID, state.Status)
		}
	}
	err = visit.Work(ctx, performer, terms, watch)
	if errors.Is(context.Cause(ctx), temporal.ErrStopped) && fault.Is(err, fault.Interrupted) {
		err = nil // what the step left is saved, and the person records the halt
	}
	return temporal.Progress{Working: visit.AtWork()}, errors.Join(err, performer.Close())
}

// projectsDir has an empty folder for each repository that this worker has served, which stands for its checkout.
func (a *App) projectsDir() string { return filepath.Join(proc.Resolved(a.teamDir()), "projects") }

// visitor sets up this machine's own agents, keys and sandbox for another's run.
func (a *App) visitor(
	ctx context.Context,
	user config.User,
	visit *team.WorkerSession,
) (*step.Performer, run.Terms, error) {
	theirs := visit.State().Terms
	if err := team.Permit(theirs, user, user.Sandbox); err != nil {
		return nil, theirs, err
	}
	root := filepath.Join(a.projectsDir(), visit.Project())
	terms := team.Localise(theirs, root, user.Sandbox)
	agentSet, err := a.agentSet(user, terms)
	if err != nil {
		return nil, terms, err
	}
	for _, wanted := range theirs.Roles.Agents {
		if profile, err := agentSet.profile(
			wanted.Profile.Name,
		); err == nil &&
			profile.Vendor == wanted.Profile.Vendor {
			member, _ := agentSet.member(profile) // each dispatch refuses one that is not ready
			terms.Roles.Agents = append(terms.Roles.Agents, member)
		}
	}
	if err := a.requireChromium(root, terms.Checks); err != nil {
		return nil, terms, err
	}
	repo, err := workspace.OpenReceived(ctx, a.host(root), root, a.paths.State)
	if err != nil {
		return nil, terms, err
	}
	a.inUse[repo.Dir()], err = repo.Use(ctx)
	if err != nil {
		delete(a.inUse, repo.Dir())
		return nil, terms, err
	}
	performer := agentSet.performer(a.env, repo)
	performer.Visiting, performer.Activity = true, func(string) {}
	return performer, terms, nil
}
