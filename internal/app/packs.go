package app

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/pack"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
)

// A Pack describes the latest build under a name.
type Pack struct {
	Name        string            `json:"name"`
	Description string            `json:"description,omitempty"`
	Digest      string            `json:"digest"`
	Source      string            `json:"source"`
	Roles       []agent.Role      `json:"roles"`
	Files       []string          `json:"files"`
	Tools       []pack.Tool       `json:"tools,omitempty"`
	Requested   pack.Capabilities `json:"requested"`
	Granted     pack.Capabilities `json:"granted,omitzero"`
	// Problem says why no run could use it now.
	Problem *fault.Error `json:"problem,omitempty"`
}

func (a *App) packs() pack.Store { return pack.StoreIn(a.paths.State) }

// CreatePack writes an example pack in a new folder.
func (a *App) CreatePack(dir string) error { return pack.Create(dir) }

// BuildPack freezes the pack in an absolute folder.
func (a *App) BuildPack(ctx context.Context, dir string) (Pack, error) {
	read, err := pack.Read(dir)
	if err != nil {
		return Pack{}, err
	}
	if err := note(ctx, a, "packs", "pack.built", run.Pack{Name: read.Name, Digest: read.Digest}); err != nil {
		return Pack{}, err
	}
	if err := a.packs().Put(read, dir); err != nil {
		return Pack{}, err
	}
	described, _, err := a.pack(read.Name)
	return described, err
}

// Packs describes every pack that was built. A damaged one has only a name and a problem.
func (a *App) Packs() ([]Pack, error) {
	names, err := a.packs().Names()
	packs := []Pack{}
	for _, name := range names {
		described, _, err := a.pack(name)
		if err != nil {
			described = Pack{Name: name, Problem: fault.From(err)}
		}
		packs = append(packs, described)
	}
	return packs, err
}

func (a *App) pack(name string) (Pack, *pack.Pack, error) {
	build, err := a.packs().Latest(name)
	if err != nil {
		return Pack{}, nil, err
	}
	frozen, err := a.packs().Frozen(name, build.Digest)
	if err != nil {
		return Pack{}, nil, err
	}
	described := Pack{
		Name: name, Description: frozen.Description, Digest: build.Digest, Source: build.Source,
		Roles: frozen.Roles, Tools: frozen.Tools, Requested: frozen.Requested(),
	}
	for _, file := range frozen.Files {
		described.Files = append(described.Files, file.Path)
	}
	if len(frozen.Tools) > 0 {
		described.Granted, err = a.packs().Granted(frozen)
	} else {
		err = build.Unedited(fault.InvalidInput)
	}
	if err != nil {
		described.Problem = fault.From(err)
	}
	return described, frozen, nil
}

// ProposeGrant describes a pack as it would be with all that it requests granted, less denied.
func (a *App) ProposeGrant(name string, denied []string) (Pack, error) {
	described, _, err := a.pack(name)
	if err != nil {
		return Pack{}, err
	}
	if why := described.Problem; why != nil && why.Code == fault.FormatTooNew { // a new grant would overwrite it
		return Pack{}, why
	}
	if len(described.Tools) == 0 {
		return Pack{}, fault.New(fault.InvalidInput, "pack %s has no tools, so it needs no grant", name).
			Then("landrail pack run %s GOAL", name)
	}
	if err := (pack.Build{Name: name, Source: described.Source, Digest: described.Digest}).Unedited(
		fault.ToolNotGranted,
	); err != nil {
		return Pack{}, err
	}
	for _, capability := range denied {
		if !described.Requested.Has(capability) {
			return Pack{}, fault.New(fault.Usage, "pack %s does not request %q; it requests %s", name, capability, described.Requested).
				Then("landrail pack grant %s", name)
		}
	}
	if slices.Contains(denied, pack.ReadWorkspace) {
		denied = append(slices.Clip(denied), pack.WriteWorkspace)
	}
	described.Problem = nil
	described.Granted = slices.DeleteFunc(slices.Clone(described.Requested), pack.Capabilities(denied).Has)
	return described, nil
}

// GrantPack records the person's grant of exactly what they were shown.
func (a *App) GrantPack(ctx context.Context, shown Pack) error {
	if a.env.Get("LANDRAIL_ROLE") != "" {
		return fault.New(fault.NotPermitted, "an agent inside a run cannot grant a pack").
			Then("landrail pack grant %s, in your own terminal", shown.Name)
	}
	if err := note(
		ctx,
		a,
		"packs",
		"pack.granted",
		run.Pack{Name: shown.Name, Digest: shown.Digest, Granted: shown.Granted},
	); err != nil {
		return err
	}
	return a.packs().Grant(pack.Grant{Name: shown.Name, Digest: shown.Digest, Capabilities: shown.Granted})
}

// RevokePack ends a pack's grant, also for the runs under way.
func (a *App) RevokePack(ctx context.Context, name string) error {
	build, err := a.packs().Latest(name)
	if err == nil {
		err = a.packs().Revoke(name)
	}
	if err != nil {
		return err
	}
	return note(ctx, a, "packs", "pack.revoked", run.Pack{Name: name, Digest: build.Digest})
}

// takePack freezes a pack and its grant into terms that have their cast.
func (a *App) takePack(terms *run.Terms, agentSet *agentSet, name string) error {
	if name == "" {
		return nil
	}
	described, frozen, err := a.pack(name)
	if err != nil {
		return err
	}
	if described.Problem != nil {
		return described.Problem
	}
	cast := terms.Roles
	agents := map[agent.Role][]string{
		agent.Planner:     cast.Planners,
		agent.Advisor:     cast.Advisors,
		agent.Implementer: cast.Implementers,
		agent.Reviewer:    cast.Reviewers,
	}
	for _, role := range frozen.Roles {
		if len(agents[role]) > 0 { // a fallback is refused when its turn comes
			if err := step.RequireTools(
				frozen,
				agentSet.sandbox,
				role,
				cast.Agent(agents[role][0]).Profile,
			); err != nil {
				return err
			}
		}
	}
	terms.Pack = &run.Pack{Name: name, Digest: described.Digest, Granted: described.Granted}
	agentSet.secrets.Add(packSecrets(a.env, *terms)...)
	return nil
}

// packSecrets are those among the variables that a run's tools were granted.
func packSecrets(host proc.Env, terms run.Terms) []string {
	if terms.Pack == nil {
		return nil
	}
	return redact.Declared(host, pack.Capabilities(terms.Pack.Granted).Variables())
}
