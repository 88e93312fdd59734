package step

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// seedCaches fills the build cache that use writes with what the checkout needs and is already
// compiled. It does nothing for a use that keeps no cache.
func (p *Performer) seedCaches(ctx context.Context, terms run.Terms, checkout []sandbox.Mount, use toolchain.Use) {
	toolchains, err := p.discover(ctx, terms)
	if err != nil || use != toolchain.Trusted && use != toolchain.Implementer {
		return
	}
	seeding := toolchain.Seeding{Use: use, Caches: p.caches(), Checkout: checkout}
	for _, c := range terms.Checks {
		seeding.Commands = append(seeding.Commands, c.Run)
	}
	seeding.Run = func(ctx context.Context, spec sandbox.Spec) (int, error) {
		spec.Scratch, spec.Hide = Scratch(p.deps.Paths), slices.Concat(spec.Hide, ownFolders(p.deps.Paths))
		return p.deps.Sandbox.Run(ctx, spec)
	}
	_ = toolchains.SeedGo(ctx, seeding) // the step compiles what is missing, and reports a fault that lasts
}
