// Package setup prepares and examines a machine: its agents, vault, plugins, trust and disk space.
package setup

import (
	"context"

	"github.com/landrail/landrail/internal/app/gc"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/team"
)

// A Service sets the machine up for one request.
type Service struct {
	*state.Request
	Runs *runs.Service
	Team Team
}

// Team is what Doctor and Collect need to know of the user's team, if they have one.
type Team interface {
	// Examine tries what the user's engine needs beyond this machine. It opens the state only if that is usable.
	Examine(ctx context.Context, user config.User, stateUsable bool) []team.Finding
	// ProjectsDir has a folder for each repository that this machine has served as a worker.
	ProjectsDir() string
}

// Collect frees disk space.
func (svc *Service) Collect(ctx context.Context, request gc.Request) (*gc.Collected, error) {
	state, err := svc.OpenEngine(ctx)
	if err != nil {
		return nil, err
	}
	collector := gc.Collector{Engine: state, Paths: svc.Paths(), Host: svc.Host(""), Projects: svc.Team.ProjectsDir()}
	return collector.Collect(ctx, request)
}
