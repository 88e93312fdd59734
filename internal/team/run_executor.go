package team

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/team/remote"
)

// payerWorker pays for a team run's calls, by whatever key or login it has.
const payerWorker agent.Payer = "a worker's account"

// AssignRun gives a new run to the team's workers, or refuses what they cannot do. It starts and writes nothing.
func AssignRun(terms *run.Terms, pack string) (notices []string, err error) {
	terms.Team = remote.NewID()
	terms.Checks = slices.DeleteFunc(terms.Checks, func(c config.Check) bool {
		if c.Kind() == config.HookCheck && c.Hooks == config.HooksAuto {
			notices = append(notices, "the pre-commit hook is on this machine, so no worker runs it as a check")
		}
		return c.Kind() == config.HookCheck && c.Hooks != config.HooksRequired
	})
	if folders := terms.View.Dependencies; len(folders) > 0 && len(terms.Setup) == 0 && terms.Kind == run.KindChange {
		const text = "workers do not get your %s; `setup` in .landrail/config.yaml can install them there"
		notices = append(notices, fmt.Sprintf(text, strings.Join(folders, ", ")))
	}
	wanted := *terms
	if pack != "" {
		wanted.Pack = &run.Pack{}
	}
	return notices, requireLocal(Obstacle(wanted))
}

// RefuseRace is the refusal of a race, whose rivals must share one machine's budget.
func RefuseRace() error { return requireLocal("--race") }

// A RunExecutor has the team's workers do the steps of coding runs.
type RunExecutor struct {
	follower[run.State, run.Event, run.Step]
}

// Runs returns the executor of the team's runs.
func (c *Client) Runs() RunExecutor {
	return RunExecutor{follower: follower[run.State, run.Event, run.Step]{client: c, kind: runKind{client: c}}}
}

// Admit refuses a base that no worker could check out.
func (e RunExecutor) Admit(ctx context.Context, terms run.Terms) error {
	if err := requireLocal(Obstacle(terms)); err != nil {
		return err
	}
	private, err := e.client.Workspace(ctx, terms)
	if err != nil {
		return err
	}
	if _, _, err := private.Prepare(ctx, terms.Base, terms.View); err != nil {
		return err
	}
	if _, err = private.Filter(ctx, terms.Team, terms.Base, terms.View); fault.Is(err, fault.UnsupportedCapability) {
		return fault.From(err).Then("add --local to run it on this machine")
	}
	return err
}

// Enlist takes any profile, since the workers make the calls with their own agents of the same names.
func (RunExecutor) Enlist(profile agent.Profile, _ func(agent.Profile) (run.Agent, error)) (run.Agent, error) {
	return run.Agent{Profile: profile, Payer: payerWorker}, nil
}

// AdmitMail refuses all mail.
func (RunExecutor) AdmitMail(id string) error {
	const text = "mail stays on this machine, so no agent of the team's run %s would read it"
	return fault.New(fault.UnsupportedCapability, text, id).ThenDo(fault.VerbRevise.On(id).WithInput("NOTE"))
}

// Settle saves the person's own edits that a killed process left behind, and records that the run is stopped.
func (RunExecutor) Settle(ctx context.Context, job engine.Job[run.State, run.Event, run.Step]) error {
	return (&engine.Run{Held: job.Held}).Settle(ctx, ownEdits{Performer: job.Performer})
}

// ownEdits is a performer that rescues nothing of an agent's call. That was on a worker, so any edits here are older.
type ownEdits struct {
	engine.Performer[run.State, run.Event, run.Step]
}

func (p ownEdits) Perform(ctx context.Context, s run.State, record func(run.Event) error) (run.Event, error) {
	if s.Pending.Kind == run.Rescue && s.Pending.Agent != "" {
		return run.Saved{}, nil
	}
	return p.Performer.Perform(ctx, s, record)
}

// runKind is the kind of coding runs.
type runKind struct{ client *Client }

func (runKind) Index() journal.Index { return journal.RunIndex }

func (runKind) Subject(s run.State) subject {
	return subject{
		id:      s.Run,
		chain:   s.Terms.Team,
		name:    "run " + s.Run,
		running: s.Status == run.StatusRunning,
		pending: s.Pending != nil,
		resume:  "landrail resume " + s.Run,
		giveUp:  "landrail reject " + s.Run,
	}
}

func (k runKind) Load(ctx context.Context, id string) (run.State, error) {
	return k.client.Engine().Load(ctx, id)
}

func (k runKind) Claim(
	ctx context.Context,
	id string,
) (*engine.Held[run.State, run.Event, run.Step], func() error, error) {
	claimed, err := k.client.Engine().Claim(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	return claimed.Held, claimed.Release, nil
}

func (k runKind) Owner(
	ctx context.Context,
	job engine.Job[run.State, run.Event, run.Step],
	teamRemote *remote.Remote,
) (owner[run.Event], error) {
	private, err := k.client.Workspace(ctx, job.Held.State().Terms)
	return runOwner{job: job, engine: k.client.Engine(), repo: private, remote: teamRemote}, err
}
