package app

import (
	"context"

	"github.com/landrail/landrail/internal/app/gc"
)

// Collect frees disk space.
func (a *App) Collect(ctx context.Context, request gc.Request) (*gc.Collected, error) {
	state, err := a.state(ctx)
	if err != nil {
		return nil, err
	}
	return gc.Collector{
		Engine:   state,
		Paths:    a.paths,
		Host:     a.host(""),
		Projects: a.projectsDir(),
	}.Collect(
		ctx,
		request,
	)
}
