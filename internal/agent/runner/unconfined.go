package runner

import (
	"cmp"
	"context"
	"slices"

	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox"
)

// homeAsSeen is where the CLI finds its configuration folder.
func (s *session) homeAsSeen() string {
	if sandbox.Unmounted(s.backend) {
		return s.home
	}
	return homeInside
}

// refuseUnhidden keeps a CLI from obeying a repository's settings that only a sandbox can hide.
func (s *session) refuseUnhidden(patterns []string) error {
	workspace := mountAt(s.base.Mounts, s.base.Dir)
	if s.backend.Name() != sandbox.None || workspace == nil {
		return nil
	}
	if found := present(workspace.Source, patterns); len(found) > 0 {
		return fault.New(fault.SandboxUnavailable,
			"agent %s would obey the repository's %q, which `sandbox: none` cannot hide", s.profile.Name, found[0]).
			Then("choose another agent, or set `sandbox: auto` in your config.yaml")
	}
	return nil
}

// tryOwnSandbox refuses a CLI whose own sandbox cannot start. Its commands
// would all fail, and it would answer all the same.
func (s *session) tryOwnSandbox(ctx context.Context, spec sandbox.Spec, launch adapter.Launch) error {
	if launch.SandboxTrial == nil {
		return nil
	}
	limited, cancel := awake.WithTimeout(ctx, versionTimeout)
	defer cancel()
	output := proc.NewTail(maxMessage)
	spec.Args = slices.Concat(s.profile.Command, launch.SandboxTrial)
	spec.Ports = nil
	spec.Stdin = nil
	spec.Stdout = output
	spec.Stderr = output
	spec.Dir, spec.Mounts = "/tmp", nil
	status, err := s.backend.Run(limited, spec)
	if limited.Err() == nil && (err != nil || status == 0) || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return fault.New(fault.SandboxUnavailable,
		"under `sandbox: none` agent %s keeps its own sandbox, which cannot start here: %s",
		s.profile.Name, s.clean(output.String(), maxMessage)).
		Then("to run it with no sandbox at all, add %s to agents.%s.args in your config.yaml", launch.SandboxWaiver,
			s.profile.Name)
}
