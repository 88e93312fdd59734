package agentcli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/compat/openclaw"
	"github.com/landrail/landrail/internal/task/manifest"
)

func (s *server) manifestMethods() []method {
	return []method{
		define("validate", "List all that is wrong with a manifest", withApp(s, validate)),
		define("compile", "Make a manifest's plan for a target", withManifest(s, compile)),
		define("convert", "Turn a manifest of version 0.1 into 0.2", withManifest(s, convert)),
		define("apply", "Hand a manifest's tasks to openclaw-scheduler", withManifest(s, s.apply)),
	}
}

func validate(_ context.Context, a *app.App, p inline) (any, error) {
	m, err := p.load(a)
	if invalid, ok := errors.AsType[invalidManifest](err); ok {
		return invalid.report, nil
	} else if err != nil {
		return nil, err
	}
	return struct {
		manifest.Report
		Digest string `json:"manifest_digest"`
	}{Report: manifest.Report{OK: true, Errors: []manifest.Problem{}, Warnings: m.Warnings}, Digest: m.Digest}, nil
}

type compileParams struct {
	inline
	Target  string `json:"target"`
	Explain bool   `json:"explain"`
}

func compile(_ context.Context, a *app.App, m *manifest.Manifest, p compileParams) (any, error) {
	compiled, err := openclaw.For(a.Site).CompileManifest(m, cmp.Or(p.Target, manifest.Standalone), p.Explain)
	return struct {
		outcome
		*openclaw.Compiled
	}{outcome: success, Compiled: compiled}, err
}

func convert(_ context.Context, a *app.App, old *manifest.Manifest, _ inline) (any, error) {
	m, err := a.Tasks.ConvertManifest("-", bytes.NewReader(old.Canonical))
	if err != nil {
		return nil, err
	}
	return struct {
		outcome
		Manifest json.RawMessage    `json:"manifest"`
		Warnings []manifest.Problem `json:"warnings"`
	}{outcome: success, Manifest: m.Canonical, Warnings: old.Warnings}, nil
}

type applyParams struct {
	inline
	DryRun            bool   `json:"dryRun"`
	Explain           bool   `json:"explain"`
	AdoptBy           string `json:"adoptBy"`
	DB                string `json:"dbPath"`
	Prefix            string `json:"schedulerPrefix"`
	Bin               string `json:"schedulerBin"`
	AllowProofCommand bool   `json:"allowProofCommand"`
}

func (s *server) apply(ctx context.Context, a *app.App, m *manifest.Manifest, p applyParams) (any, error) {
	at := s.Scheduler
	at.DB = cmp.Or(p.DB, at.DB)
	if p.Prefix+p.Bin != "" {
		at.Prefix, at.Bin = p.Prefix, p.Bin
	}
	done, err := openclaw.For(a.Site).HandOff(ctx, m, openclaw.HandOffRequest{
		Location:          at,
		AdoptBy:           p.AdoptBy,
		DryRun:            p.DryRun,
		Explain:           p.Explain,
		AllowProofCommand: p.AllowProofCommand || s.AllowCommands,
	})
	return struct {
		outcome
		*openclaw.HandedOff
	}{outcome: success, HandedOff: done}, err
}
