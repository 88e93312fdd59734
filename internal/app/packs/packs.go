// Package packs builds packs, and keeps what the person has granted to their tools.
package packs

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/pack"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

// A Service manages packs for one request.
type Service struct{ *state.Request }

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

func (svc *Service) store() pack.Store { return pack.StoreIn(svc.Paths().State) }

// CreatePack writes an example pack in a new folder.
func (svc *Service) CreatePack(dir string) error { return pack.Create(dir) }

// BuildPack freezes the pack in an absolute folder.
func (svc *Service) BuildPack(ctx context.Context, dir string) (Pack, error) {
	read, err := pack.Read(dir)
	if err != nil {
		return Pack{}, err
	}
	if err := svc.Note(ctx, "packs", "pack.built", run.Pack{Name: read.Name, Digest: read.Digest}); err != nil {
		return Pack{}, err
	}
	if err := svc.store().Put(read, dir); err != nil {
		return Pack{}, err
	}
	described, _, err := svc.Describe(read.Name)
	return described, err
}

// List describes every pack that was built. A damaged one has only a name and a problem.
func (svc *Service) List() ([]Pack, error) {
	names, err := svc.store().Names()
	packs := []Pack{}
	for _, name := range names {
		described, _, err := svc.Describe(name)
		if err != nil {
			described = Pack{Name: name, Problem: fault.From(err)}
		}
		packs = append(packs, described)
	}
	return packs, err
}

// Describe describes the latest build under a name, and returns its frozen files.
func (svc *Service) Describe(name string) (Pack, *pack.Pack, error) {
	build, err := svc.store().Latest(name)
	if err != nil {
		return Pack{}, nil, err
	}
	frozen, err := svc.store().Frozen(name, build.Digest)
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
		described.Granted, err = svc.store().Granted(frozen)
	} else {
		err = build.Unedited(fault.InvalidInput)
	}
	if err != nil {
		described.Problem = fault.From(err)
	}
	return described, frozen, nil
}

// ProposeGrant describes a pack as it would be with all that it requests granted, less denied.
func (svc *Service) ProposeGrant(name string, denied []string) (Pack, error) {
	described, _, err := svc.Describe(name)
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
	build := pack.Build{Name: name, Source: described.Source, Digest: described.Digest}
	if err := build.Unedited(fault.ToolNotGranted); err != nil {
		return Pack{}, err
	}
	for _, capability := range denied {
		if !described.Requested.Has(capability) {
			return Pack{}, fault.New(fault.Usage,
				"pack %s does not request %q; it requests %s", name, capability, described.Requested).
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
func (svc *Service) GrantPack(ctx context.Context, shown Pack) error {
	if svc.Env().Get("LANDRAIL_ROLE") != "" {
		return fault.New(fault.NotPermitted, "an agent inside a run cannot grant a pack").
			Then("landrail pack grant %s, in your own terminal", shown.Name)
	}
	granted := run.Pack{Name: shown.Name, Digest: shown.Digest, Granted: shown.Granted}
	if err := svc.Note(ctx, "packs", "pack.granted", granted); err != nil {
		return err
	}
	return svc.store().Grant(pack.Grant{Name: shown.Name, Digest: shown.Digest, Capabilities: shown.Granted})
}

// RevokePack ends a pack's grant, also for the runs under way.
func (svc *Service) RevokePack(ctx context.Context, name string) error {
	build, err := svc.store().Latest(name)
	if err == nil {
		err = svc.store().Revoke(name)
	}
	if err != nil {
		return err
	}
	return svc.Note(ctx, "packs", "pack.revoked", run.Pack{Name: name, Digest: build.Digest})
}
