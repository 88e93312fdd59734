package app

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

// examineTeam tries what a team's run needs beyond a local one. It writes nothing to either server.
func (a *App) examineTeam(ctx context.Context, user config.User) []Examination {
	name, err := a.nameInTeam(ctx, user.Team)
	parts := []Examination{examined("team key", "allowed as "+name, err)}
	if _, teamRemote, err := a.teamRemote(ctx); err != nil {
		parts = append(
			parts,
			Examination{Name: "team remote", Health: NotTried, Detail: "needs the key and the allowed signers"},
		)
	} else {
		_, err = teamRemote.Read(ctx, remote.Runs, remote.NewID())
		parts = append(parts, examined("team remote", teamRemote.String(), err))
	}
	return append(parts, a.examineTemporal(ctx, user.Temporal))
}

// nameInTeam is what the team's allowed signers call this machine's key.
func (a *App) nameInTeam(ctx context.Context, team config.Team) (string, error) {
	signer, err := a.signer(ctx, "")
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

func (a *App) examineTemporal(ctx context.Context, settings config.Temporal) Examination {
	client, err := temporal.Dial(ctx, settings, a.env)
	if err != nil {
		return examined("temporal", "", err)
	}
	defer client.Close()
	workers, err := client.Workers(ctx)
	part := examined(
		"temporal",
		fmt.Sprintf(
			"%s, with %s on %s in the last few minutes",
			settings.Address,
			run.Count(workers, "worker", "workers"),
			settings.TaskQueue,
		),
		err,
	)
	if err == nil && workers == 0 {
		part.Health, part.Fix = Limited, "landrail worker"
	}
	return part
}
