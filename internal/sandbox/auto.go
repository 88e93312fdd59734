package sandbox

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/landrail/landrail/internal/base/fault"
)

// A denial is a refusal by the system, which another back end may not meet.
type denial struct{ error }

func (d denial) Unwrap() error { return d.error }

// auto is its first back end until the system denies that one and allows the second.
type auto struct {
	first, second Backend
	switched      atomic.Bool
}

// Name is of the back end that ran last, or that will be tried first.
func (a *auto) Name() string { return a.current().Name() }

func (a *auto) current() Backend {
	if a.switched.Load() {
		return a.second
	}
	return a.first
}

func (a *auto) Run(ctx context.Context, spec Spec) (int, error) {
	if a.switched.Load() {
		return a.second.Run(ctx, spec)
	}
	status, firstErr := a.first.Run(ctx, spec)
	if _, denied := errors.AsType[denial](firstErr); !denied {
		return status, firstErr
	}
	status, err := a.second.Run(ctx, spec)
	if !fault.Is(err, fault.SandboxUnavailable) {
		a.switched.Store(true)
		return status, err
	}
	return 0, fault.New(fault.SandboxUnavailable,
		"%w\n%s was tried too: %s", firstErr, a.second.Name(), fault.From(err).Message).
		Then("%s", fault.From(firstErr).Next)
}
