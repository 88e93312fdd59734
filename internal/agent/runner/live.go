package runner

import (
	"context"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/sandbox"
)

// A LiveInput gives a CLI further messages while its call lasts.
type LiveInput = adapter.LiveInput

// NewLiveInput returns a Call's Live, or nil if p's program takes nothing but its prompt.
func NewLiveInput(p agent.Profile) LiveInput {
	cli, err := adapterFor(p)
	if err != nil {
		return nil
	}
	return adapter.NewLiveInput(cli)
}

// joinLive joins a live input, which may be nil, to the CLI's streams until ctx ends.
func joinLive(ctx context.Context, live LiveInput, out *output, spec *sandbox.Spec) {
	if live == nil {
		return
	}
	spec.Stdin = live.Open(ctx, spec.Stdin)
	read := out.stdout.handle
	out.stdout.handle = func(line []byte) {
		if live.Line(line) {
			read(line)
		}
	}
}
