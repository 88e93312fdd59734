package app

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/team"
	"github.com/landrail/landrail/internal/team/remote"
	"github.com/landrail/landrail/internal/team/temporal"
)

// payerWorker pays for a team run's calls, by whatever key or login it has.
const payerWorker agent.Payer = "a worker's account"

// teamDir exists once this machine has had to do with a team.
func (a *App) teamDir() string { return filepath.Join(a.paths.State, "team") }

// teamRemote reads the user's configuration as it is now, and opens their team's remote. It makes no connection.
func (a *App) teamRemote(ctx context.Context) (user config.User, teamRemote *remote.Remote, err error) {
	if user, err = config.LoadUser(a.paths); err != nil {
		return user, nil, err
	}
	if user.Team.Remote == "" || user.Temporal.Address == "" {
		return user, nil, fault.New(fault.InvalidConfig, "a team's run needs `team` and `temporal` in your config.yaml").
			Then("add them to %s", filepath.Join(a.paths.Config, "config.yaml"))
	}
	options := remote.Options{Host: a.host(""), StateDir: a.paths.State, URL: user.Team.Remote}
	options.Trust, err = sign.LoadTrust(user.Team.AllowedSigners)
	if err != nil {
		return user, nil, fault.From(err).Then("mend that file; `landrail doctor` prints this machine's line for it")
	}
	options.Signer, err = a.signer(ctx, "")
	if err != nil {
		return user, nil, err
	}
	if err := privatefs.Dir(a.teamDir()); err != nil {
		return user, nil, err
	}
	teamRemote, err = remote.Open(options)
	return user, teamRemote, err
}

// takeTeam gives a run to the team's workers if the user's engine says so. It is static.
func (r RunRequest) takeTeam(terms *run.Terms, user config.User) (notices []string, err error) {
	if !user.OnTemporal() || r.Local {
		return nil, nil
	}
	terms.Team = remote.NewID()
	terms.Checks = slices.DeleteFunc(terms.Checks, func(check config.Check) bool {
		if check.Hook != "" && check.Hooks == config.HooksAuto {
			notices = append(notices, "the pre-commit hook is on this machine, so no worker runs it as a check")
		}
		return check.Hook != "" && check.Hooks != config.HooksRequired
	})
	if folders := terms.View.Dependencies; len(folders) > 0 && len(terms.Setup) == 0 && terms.Kind == run.KindChange {
		notices = append(
			notices,
			fmt.Sprintf(
				"workers do not get your %s; `setup` in .landrail/config.yaml can install them there",
				strings.Join(folders, ", "),
			),
		)
	}
	wanted := *terms
	wanted.Sealed = r.Seal || user.SealRuns
	if r.Pack != "" {
		wanted.Pack = &run.Pack{}
	}
	return notices, requireLocal(team.Obstacle(wanted))
}

// requireLocal refuses a run for what cannot travel, unless that is "".
func requireLocal(obstacle string) error {
	if obstacle == "" {
		return nil
	}
	return fault.New(fault.UnsupportedCapability, "%s cannot work across machines, and your config.yaml says `engine: temporal`", obstacle).
		Then("add --local to run it on this machine")
}

// checkPortable refuses a base that no worker could check out.
func (a *App) checkPortable(ctx context.Context, terms run.Terms) error {
	repo, err := a.workspace(ctx, terms)
	if err != nil {
		return err
	}
	if _, _, err := repo.Prepare(ctx, terms.Base, terms.View); err != nil {
		return err
	}
	if _, err = repo.Filter(ctx, terms.Team, terms.Base, terms.View); fault.Is(err, fault.UnsupportedCapability) {
		return fault.From(err).Then("add --local to run it on this machine")
	}
	return err
}

func (a *App) withTemporal(ctx context.Context, use func(*temporal.Client) error) error {
	user, err := config.LoadUser(a.paths)
	if err != nil {
		return err
	}
	if user.Temporal.Address == "" {
		return fault.New(fault.InvalidConfig, "your config.yaml has no `temporal`, where the team's schedules and workflows are").
			Then("add it again")
	}
	client, err := temporal.Dial(ctx, user.Temporal, a.env)
	if err != nil {
		return err
	}
	defer client.Close()
	return use(client)
}
