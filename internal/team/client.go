package team

import (
	"context"
	"path/filepath"
	"sync"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/schedule"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/team/remote"
	"github.com/landrail/landrail/internal/team/temporal"
)

// A Machine is what the team's code needs of this machine's state, for one request.
type Machine interface {
	// Env is the user's whole environment, and Host that without the PATH entries inside a repository.
	Env() proc.Env
	Host(root string) proc.Env
	Paths() config.Paths
	Scratch() string
	// User reads the user's configuration as it is now.
	User() (config.User, error)
	// Engine is the engine, which the request has opened.
	Engine() *engine.Engine
	Signer(ctx context.Context, keyOverride string) (*sign.Signer, error)
	Workspace(ctx context.Context, terms run.Terms) (*workspace.Repo, error)
	ApprovalStore(ctx context.Context) (approval.Store, error)
	ExecutionEvidence(id string) (string, error)
	SchedulesDir() string
	ScheduleStore(ctx context.Context) (schedule.Store, error)
	PeekSchedules(ctx context.Context) ([]schedule.Schedule, error)
}

// A Client reaches the team's remote and Temporal for one request. It makes no connection until one
// is needed, and is safe for concurrent use.
type Client struct {
	Machine
	// Announce tells the person of whatever a workflow has newly put in their inbox. It returns at once.
	Announce func(ctx context.Context, id string)

	attempts sync.Map // the last syncAttempt, by the id of its run or workflow
}

// dir is a folder that exists once this machine has had to do with a team.
func (c *Client) dir() string { return filepath.Join(c.Paths().State, "team") }

// ProjectsDir has an empty folder for each repository that this worker has served, which stands for
// its checkout.
func (c *Client) ProjectsDir() string { return filepath.Join(proc.Resolved(c.dir()), "projects") }

// openRemote reads the user's configuration as it is now, and opens their team's remote. It makes no connection.
func (c *Client) openRemote(ctx context.Context) (user config.User, teamRemote *remote.Remote, err error) {
	if user, err = c.User(); err != nil {
		return user, nil, err
	}
	if user.Team.Remote == "" || user.Temporal.Address == "" {
		return user, nil, fault.New(fault.InvalidConfig,
			"a team's run needs `team` and `temporal` in your config.yaml").
			Then("add them to %s", filepath.Join(c.Paths().Config, "config.yaml"))
	}
	options := remote.Options{Host: c.Host(""), StateDir: c.Paths().State, URL: user.Team.Remote}
	options.Trust, err = sign.LoadTrust(user.Team.AllowedSigners)
	if err != nil {
		return user, nil, fault.From(err).Then("fix that file; `landrail doctor` prints this machine's line for it")
	}
	options.Signer, err = c.Signer(ctx, "")
	if err != nil {
		return user, nil, err
	}
	if err := privatefs.Dir(c.dir()); err != nil {
		return user, nil, err
	}
	teamRemote, err = remote.Open(options)
	return user, teamRemote, err
}

func (c *Client) withTemporal(ctx context.Context, use func(*temporal.Client) error) error {
	user, err := c.User()
	if err != nil {
		return err
	}
	if user.Temporal.Address == "" {
		return fault.New(fault.InvalidConfig,
			"your config.yaml has no `temporal`, where the team's schedules and workflows are").
			Then("add it again")
	}
	client, err := temporal.Dial(ctx, user.Temporal, c.Env())
	if err != nil {
		return err
	}
	defer client.Close()
	return use(client)
}

// requireLocal refuses work because of an obstacle that keeps it on this machine, unless that is "".
func requireLocal(obstacle string) error {
	if obstacle == "" {
		return nil
	}
	return fault.New(fault.UnsupportedCapability,
		"%s cannot work across machines, and your config.yaml says `engine: temporal`", obstacle).
		Then("add --local to run it on this machine")
}
