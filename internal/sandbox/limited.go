package sandbox

import (
	"context"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox/limit"
)

// Limits are the memory and the processes that one sandbox may use. A zero field means the default.
type Limits = limit.Limits

// limited is a back end whose sandboxes all have the same limits.
type limited struct {
	Backend
	limits Limits
}

// SelectLimited is Select for a back end that gives every sandbox these limits, whatever its Spec says.
func SelectLimited(name string, limits Limits, host proc.Env) (Backend, error) {
	backend, err := Select(name, host)
	if err != nil {
		return nil, err
	}
	return limited{Backend: backend, limits: limits}, nil
}

func (l limited) Run(ctx context.Context, spec Spec) (int, error) {
	spec.Limits = l.limits
	return l.Backend.Run(ctx, spec)
}

// plain returns the back end that does b's work.
func plain(b Backend) Backend {
	if l, is := b.(limited); is {
		return l.Backend
	}
	return b
}

// withinLimits calls run, which must call started with the process that the sandbox's others descend
// from. Passing a limit outweighs any status, since a program may take its child's death for success.
func withinLimits(
	ctx context.Context,
	spec Spec,
	run func(ctx context.Context, started func(root int)) (int, error),
) (int, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	guard := limit.NewGuard(spec.Limits, stop)
	status, err := run(running, func(root int) {
		spec.Meter.start(root)
		guard.Start(root)
	})
	if passed := guard.End(); passed != nil && ctx.Err() == nil {
		return 0, passed
	}
	return status, err
}
