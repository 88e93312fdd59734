package shell

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
)

// A Command is a task's program, or its verify line.
type Command struct {
	Args    []string
	Stdin   *string
	Timeout time.Duration // 0 is none
	// Stdout and Stderr, unless nil, get the output as it comes, redacted. Unless they are
	// Verbatim, it is made safe for a terminal.
	Stdout, Stderr io.Writer
}

// Run runs c until all its processes are dead. There is a Result unless c never
// started. With a Result, the error is ctx's or says how the sandbox broke.
func (p Place) Run(ctx context.Context, c Command) (*Result, error) {
	spec, gateway, err := p.spec()
	if err != nil {
		return nil, err
	}
	if gateway != nil {
		defer gateway.Close()
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	stdout, stderr := newStream(p.Redactor, c.Stdout), newStream(p.Redactor, c.Stderr)
	spec.Args = c.Args
	spec.Stdout = stdout
	spec.Stderr = stderr
	if c.Stdin != nil {
		spec.Stdin = strings.NewReader(*c.Stdin)
	}
	limited, cancel := Within(ctx, c.Timeout)
	defer cancel()
	stdout.giveUp, stderr.giveUp = cancel, cancel
	began := time.Now()
	status, err := p.Backend.Run(limited, spec)
	if fault.Is(err, fault.SandboxUnavailable) {
		return nil, err
	}
	result := newResult(stdout, stderr, awake.Since(began))
	switch {
	case err == nil:
		result.ExitCode = &status
	case ctx.Err() != nil:
	case errors.Is(err, context.DeadlineExceeded):
		result.TimedOut, err = true, nil
	case errors.Is(err, context.Canceled): // a stream gave up
		err = nil
	}
	if gateway != nil {
		result.Denied = gateway.Denied()
	}
	return result, err
}

// Within returns a context with a time limit. A limit of 0 means none.
func Within(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return context.WithCancel(ctx)
	}
	return awake.WithTimeout(ctx, timeout)
}
