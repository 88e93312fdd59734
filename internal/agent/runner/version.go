package runner

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/sandbox"
)

const versionTimeout = 30 * time.Second

// Launchable finds out, spending nothing, whether p starts in the sandbox, and
// returns its version. A person's own command might take any argument for a
// prompt, so it is only looked for there.
func (r *Runner) Launchable(ctx context.Context, p agent.Profile, base sandbox.Spec) (string, error) {
	payer, err := r.Ready(p)
	if err != nil {
		return "", err
	}
	s, err := r.open(p, base)
	if err != nil {
		return "", err
	}
	defer s.close()
	spec, err := s.versionCommand()
	if err != nil {
		return "", err
	}
	if payer == agent.PayerOwn {
		spec.Args = []string{"/bin/sh", "-c", `test -x "$(command -v "$0")"`, spec.Args[0]}
	}
	output := proc.NewTail(maxMessage)
	spec.Stdout, spec.Stderr = output, output
	ctx, cancel := awake.WithTimeout(ctx, versionTimeout)
	defer cancel()
	status, err := r.backend.Run(ctx, spec)
	said := safetext.Line(s.clean(output.String(), maxActivity))
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		err = fault.New(fault.AgentFailed,
			"%s --version gave no answer in the sandbox within %s", p.Name, versionTimeout).
			Then("landrail agents probe %s", p.Name)
	case err == nil && status != 0:
		err = fault.New(fault.AgentFailed, "%s does not start in the sandbox (status %d): %s", p.Name, status, said).
			Then("reinstall it, or list the folders that it needs under `read` in its profile")
	}
	return said, err
}

func (s *session) versionCommand() (sandbox.Spec, error) {
	gateway, err := s.gateway(nil)
	if err != nil {
		return sandbox.Spec{}, err
	}
	return s.subcommand(gateway, "--version")
}

// version is "" for a CLI that does not tell; the call that follows shows why.
func (r *Runner) version(ctx context.Context, p agent.Profile, base sandbox.Spec) (string, error) {
	s, err := r.open(p, base)
	if err != nil {
		return "", err
	}
	defer s.close()
	spec, err := s.versionCommand()
	if err != nil {
		return "", err
	}
	stdout, stderr := proc.NewTail(maxMessage), proc.NewTail(maxMessage)
	spec.Stdout, spec.Stderr = stdout, stderr // pi answers on stderr
	ctx, cancel := awake.WithTimeout(ctx, versionTimeout)
	defer cancel()
	status, err := r.backend.Run(ctx, spec)
	if errors.Is(err, context.DeadlineExceeded) || err == nil && status != 0 {
		return "", nil
	}
	return safetext.Line(s.clean(cmp.Or(stdout.String(), stderr.String()), maxActivity)), err
}
