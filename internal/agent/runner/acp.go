package runner

import (
	"context"

	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/sandbox"
)

// converse joins a CLI's stdin to its reader, where the two hold a dialogue.
// The caller ends it once the CLI is gone.
func (s *session) converse(ctx context.Context, request adapter.Request, out *output, spec *sandbox.Spec) (end func()) {
	ctx, end = context.WithCancel(ctx)
	talker, talks := out.reader.(adapter.Talker)
	if !talks {
		return end
	}
	permit := s.gate.Permit
	if permit == nil {
		permit = func(_ context.Context, action Action) bool { return !action.Fetches }
	}
	spec.Stdin = talker.Talk(ctx, request, permit)
	out.stdout.grown = func(length int) {
		if length > adapter.MaxFrame {
			talker.Overflow()
			out.stdout.handle(nil) // learns that the exchange is over
		}
	}
	return end
}
