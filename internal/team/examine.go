package team

import (
	"context"
	"errors"
	"fmt"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/team/remote"
	"github.com/landrail/landrail/internal/team/temporal"
)

// A Finding is how one part of a team's set-up fared.
type Finding struct {
	Name, Detail string
	// Err is set if the part is broken. Without it, Fix is set if the part works but is of little use.
	Err error
	Fix string
	// Skipped means that the part could not be tried.
	Skipped bool
}

// Examine tries what a team's run needs beyond a local one. It writes nothing to either server.
func (c *Client) Examine(ctx context.Context, user config.User, stateUsable bool) []Finding {
	switch {
	case !user.OnTemporal() && user.Team.Remote != "":
		return []Finding{{
			Name:   "team",
			Detail: "configured but not in use, so runs and `landrail worker` stay on this machine",
			Fix:    "to use it, add `engine: temporal` to your config.yaml",
		}}
	case !user.OnTemporal() || !stateUsable:
		return nil
	}
	name, err := c.nameInTeam(ctx, user.Team)
	key := Finding{Name: "team key", Detail: "allowed as " + name, Err: err}
	return []Finding{key, c.examineRemote(ctx), c.examineTemporal(ctx, user.Temporal)}
}

func (c *Client) examineRemote(ctx context.Context) Finding {
	_, teamRemote, err := c.openRemote(ctx)
	if err != nil {
		return Finding{Name: "team remote", Detail: "needs the key and the allowed signers", Skipped: true}
	}
	_, err = teamRemote.Read(ctx, remote.Runs, remote.NewID())
	return Finding{Name: "team remote", Detail: teamRemote.String(), Err: err}
}

func (c *Client) examineTemporal(ctx context.Context, settings config.Temporal) Finding {
	client, err := temporal.Dial(ctx, settings, c.Env())
	if err != nil {
		return Finding{Name: "temporal", Err: err}
	}
	defer client.Close()
	workers, err := client.Workers(ctx)
	count := run.Count(workers, "worker", "workers")
	detail := fmt.Sprintf("%s, with %s on %s in the last few minutes", settings.Address, count, settings.TaskQueue)
	finding := Finding{Name: "temporal", Detail: detail, Err: err}
	if err == nil && workers == 0 {
		finding.Fix = "landrail worker"
	}
	return finding
}

// nameInTeam is what the team's allowed signers call this machine's key.
func (c *Client) nameInTeam(ctx context.Context, team config.Team) (string, error) {
	signer, err := c.Signer(ctx, "")
	if err != nil {
		return "", err
	}
	addLine := fmt.Sprintf(
		"add this line to %s, here and on the team's other machines: NAME %s",
		team.AllowedSigners,
		signer.PublicKey(),
	)
	trust, err := sign.LoadTrust(team.AllowedSigners)
	if err != nil {
		return "", fault.From(err).Then("%s", addLine)
	}
	signature, err := signer.Sign(remote.Namespace, nil)
	if err != nil {
		return "", err
	}
	signed, err := trust.Identify(remote.Namespace, nil, signature)
	if errors.Is(err, sign.ErrUntrusted) {
		err = fault.New(fault.SignerUntrusted, "this machine's key is not among the team's allowed signers").
			Then("%s", addLine)
	}
	return signed.Principal, err
}
