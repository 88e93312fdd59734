package execute

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/proof"
	"github.com/landrail/landrail/internal/task/shell"
)

// ours lists the folders that nothing of a manifest's may see.
func (site *Site) ours() []string {
	return slices.Compact(
		[]string{
			proc.Resolved(site.Paths().Config),
			proc.Resolved(site.Paths().State),
			proc.Resolved(site.Paths().Cache),
		},
	)
}

// sources are where a manifest's values come from: all that is the user's, and nothing of ours.
func (site *Site) sources() identity.Sources {
	return identity.Sources{
		Host:  site.Host(""),
		Dir:   site.Dir(),
		Vault: site.VaultValue,
		Ours:  site.ours(),
		Run:   site.runForValue,
	}
}

// sourcesWithin are those of a task that no person has approved, and so keep to its contract.
func (site *Site) sourcesWithin(place shell.Place) identity.Sources {
	sources := site.sources()
	if c := place.Task.Contract; shell.LimitsFiles(c) || shell.LimitsNetwork(c) {
		sources.Readable = place.Readable()
		sources.Run = place.RunForValue
		sources.Confined = true
	}
	return sources
}

// proofValues finds a proof and its authority. Their files may lie anywhere, since nothing of them reaches the task.
func proofValues(sources identity.Sources) proof.Resolver {
	sources.Readable = nil
	return sources.Value
}

// guarded is for a look at a manifest that no approval has covered. The flag is how the user allows its commands.
func guarded(sources identity.Sources, allowCommands bool, flag string) identity.Sources {
	if !allowCommands {
		sources.NoCommands = fault.New(fault.NotPermitted, "the manifest gets a value from a command").
			Then("read the command, then repeat this with %s", flag)
	}
	return sources
}

// sourcesToTry are those with which a task's gates are tried, and the task is not run.
func (site *Site) sourcesToTry(t manifest.Task, request WhoamiRequest) (identity.Sources, error) {
	approved := request.ByPerson && request.AllowCommands && t.Approval.Policy == "manual"
	if approved || !shell.LimitsFiles(t.Contract) && !shell.LimitsNetwork(t.Contract) {
		return guarded(site.sources(), request.AllowCommands, allowCommandsFlag), nil
	}
	user, err := site.User()
	if err != nil {
		return identity.Sources{}, err
	}
	reach := approval.Reach(t, proc.Resolved(site.Dir()))
	place := shell.Place{
		Task: t, Binding: approval.Binding{Dir: reach[0], AllowedPaths: reach[1:], Program: "/bin/sh"},
		Host: site.Host(""), Scratch: site.Scratch(), Ours: site.ours(),
	}
	place.Backend, err = shell.Backend(t.Contract, user, place.Host)
	if err == nil {
		_, err = place.Check()
	}
	return guarded(site.sourcesWithin(place), request.AllowCommands, allowCommandsFlag), err
}

func (site *Site) runForValue(ctx context.Context, c proc.Command) error {
	user, err := site.User()
	if err != nil {
		return err
	}
	backend, err := sandbox.SelectLimited(user.Sandbox, sandbox.Limits(user.Limits), site.Host(""))
	if err != nil {
		return err
	}
	status, err := backend.Run(ctx, sandbox.Spec{
		Args: c.Args, Dir: c.Dir, Env: c.Env, Stdout: c.Stdout, Stderr: c.Stderr,
		HostFiles: true, HostNetwork: true, Hide: site.ours(), Scratch: site.Scratch(),
	})
	if err == nil && status != 0 {
		return &proc.ExitError{Program: c.Args[0], Code: status}
	}
	return err
}

// ProofValues finds proofs for a manifest that no approval has covered. Its commands run only if
// allowCommands is set, and flag is how the user would set it.
func (site *Site) ProofValues(allowCommands bool, flag string) proof.Resolver {
	return guarded(site.sources(), allowCommands, flag).Value
}
