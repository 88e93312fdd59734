package runner

import (
	"context"

	"github.com/landrail/landrail/internal/agent/adapter"
)

// A Gate decides what a call may do beyond its sandbox's defaults. Its functions
// are called concurrently, and may block until ctx ends. The zero Gate denies
// unlisted hosts, and grants the requests that stay inside the sandbox.
type Gate struct {
	// Reach decides on a public host that is not listed.
	Reach func(ctx context.Context, host string) bool
	// Permit decides on one permission request that the agent relays.
	Permit func(ctx context.Context, action Action) bool
}

// An Action is a tool call that an agent asks permission for. It is not yet redacted.
type Action = adapter.Action
