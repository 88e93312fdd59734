package step

import (
	"context"

	"github.com/landrail/landrail/internal/run"
)

// acquireAndDiscover takes a slot and finds the toolchains. The first mostly waits for git, so the two overlap.
func (p *Performer) acquireAndDiscover(ctx context.Context, runID string, terms run.Terms) error {
	finder := &Performer{deps: p.deps, toolchains: p.toolchains} // acquire may change p meanwhile
	found := make(chan error, 1)
	go func() {
		_, err := finder.discover(ctx, terms)
		found <- err
	}()
	err := p.acquire(ctx, runID, terms)
	if discoverErr := <-found; err == nil {
		p.toolchains, err = finder.toolchains, discoverErr
	}
	return err
}
