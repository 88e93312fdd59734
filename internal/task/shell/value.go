package shell

import (
	"context"

	"github.com/landrail/landrail/internal/base/proc"
)

// Readable lists where a value's file may lie under the contract, or is nil if that does not limit files.
func (p Place) Readable() []string {
	if !LimitsFiles(p.Task.Contract) {
		return nil
	}
	return p.writable()
}

// RunForValue runs the command of a value_from within the contract. It gets none of the task's own variables.
func (p Place) RunForValue(ctx context.Context, c proc.Command) error {
	p.Task.Shell, p.Host = nil, p.Host.With(c.Env...)
	spec, gateway, err := p.spec()
	if err != nil {
		return err
	}
	if gateway != nil {
		defer gateway.Close()
	}
	spec.Args, spec.Stdout, spec.Stderr, spec.Env = c.Args, c.Stdout, c.Stderr, c.Env.Without("TMP", "TEMP").
		With(spec.Env...)
	if visible := p.Readable(); visible == nil || within(visible, proc.Resolved(c.Dir)) {
		spec.Dir = c.Dir
	}
	status, err := p.Backend.Run(ctx, spec)
	if err == nil && status != 0 {
		return &proc.ExitError{Program: c.Args[0], Code: status}
	}
	return err
}
