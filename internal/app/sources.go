package app

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/proof"
	"github.com/landrail/landrail/internal/task/shell"
)

// OwnPaths are landrail's folders.
type OwnPaths struct {
	Config   string `json:"config"`
	State    string `json:"state"`
	Cache    string `json:"cache"`
	Registry string `json:"registry"`
}

// Paths names them, whether or not they exist.
func (a *App) Paths() OwnPaths {
	return OwnPaths{Config: a.paths.Config, State: a.paths.State, Cache: a.paths.Cache, Registry: a.registryDir()}
}

// ours lists the folders that nothing of a manifest's may see.
func (a *App) ours() []string {
	return slices.Compact(
		[]string{proc.Resolved(a.paths.Config), proc.Resolved(a.paths.State), proc.Resolved(a.paths.Cache)},
	)
}

// sources are where a manifest's values come from: all that is the user's, and nothing of ours.
func (a *App) sources() identity.Sources {
	return identity.Sources{Host: a.host(""), Dir: a.dir, Vault: a.vaultValue, Ours: a.ours(), Run: a.runForValue}
}

// sourcesWithin are those of a task that no person has approved, and so keep to its contract.
func (a *App) sourcesWithin(place shell.Place) identity.Sources {
	sources := a.sources()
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
func (a *App) sourcesToTry(t manifest.Task, request WhoamiRequest) (identity.Sources, error) {
	approved := request.ByPerson && request.AllowCommands && t.Approval.Policy == "manual"
	if approved || !shell.LimitsFiles(t.Contract) && !shell.LimitsNetwork(t.Contract) {
		return guarded(a.sources(), request.AllowCommands, allowCommandsFlag), nil
	}
	user, err := config.LoadUser(a.paths)
	if err != nil {
		return identity.Sources{}, err
	}
	reach := approval.Reach(t, proc.Resolved(a.dir))
	place := shell.Place{
		Task: t, Binding: approval.Binding{Dir: reach[0], AllowedPaths: reach[1:], Program: "/bin/sh"},
		Host: a.host(""), Scratch: step.Scratch(a.paths), Ours: a.ours(),
	}
	place.Backend, err = shell.Backend(t.Contract, user.Sandbox, place.Host)
	if err == nil {
		_, err = place.Check()
	}
	return guarded(a.sourcesWithin(place), request.AllowCommands, allowCommandsFlag), err
}

func (a *App) runForValue(ctx context.Context, c proc.Command) error {
	user, err := config.LoadUser(a.paths)
	if err != nil {
		return err
	}
	backend, err := sandbox.Select(user.Sandbox, a.host(""))
	if err != nil {
		return err
	}
	status, err := backend.Run(ctx, sandbox.Spec{
		Args: c.Args, Dir: c.Dir, Env: c.Env, Stdout: c.Stdout, Stderr: c.Stderr,
		HostFiles: true, HostNetwork: true, Hide: a.ours(), Scratch: step.Scratch(a.paths),
	})
	if err == nil && status != 0 {
		return &proc.ExitError{Program: c.Args[0], Code: status}
	}
	return err
}
