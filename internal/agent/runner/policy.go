package runner

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/agent/managed"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/sandbox"
)

// WithPolicyRoot makes r look for organisations' policies below root, in place of the machine's own root.
func (r *Runner) WithPolicyRoot(root string) *Runner {
	r.policyRoot = root
	return r
}

// policyOf returns the organisation's policy for p's CLI. The error says why no call can keep to it.
func (r *Runner) policyOf(p agent.Profile) (managed.Policy, error) {
	policy, err := managed.Read(cmp.Or(r.policyRoot, "/"), cliOf(p), r.host)
	obstacle := policy.Obstacle
	switch {
	case err != nil:
		obstacle = "landrail cannot read " + err.Error()
	case policy.OwnSandbox != "" && r.backend.Name() != sandbox.None:
		obstacle = cmp.Or(obstacle, policy.OwnSandbox+" keeps its own sandbox on, which cannot start inside landrail's")
	}
	if obstacle == "" {
		return policy, nil
	}
	return policy, fault.New(fault.NotPermitted,
		"agent %s cannot run under your organisation's policy: %s", p.Name, obstacle).
		Then("choose another agent, or ask your administrator")
}

// underPolicy returns the launch as the organisation's policy allows it, and the mounts that show the policy.
func (s *session) underPolicy(launch adapter.Launch) (adapter.Launch, []sandbox.Mount, error) {
	policy, err := s.policyOf(s.profile)
	if err != nil {
		return launch, nil, err
	}
	var mounts []sandbox.Mount
	for _, shown := range policy.Paths {
		mounts = append(mounts, sandbox.Mount{Source: filepath.Join(cmp.Or(s.policyRoot, "/"), shown), Target: shown})
	}
	if policy.NoBypass {
		launch.Args = adapter.WithoutBypass(launch.Args, len(s.profile.Command))
	}
	if policy.Hooks {
		adapter.AllowHooks(launch)
	}
	const settings, rules = ".gemini/settings.json", "admin-policies"
	if own, ok := launch.Files[settings]; ok {
		launch.Files[settings], err = policy.Gemini.Merge(own)
	}
	for name, data := range policy.Gemini.Rules {
		launch.Files[path.Join(rules, name)] = data
	}
	if len(policy.Gemini.Rules) > 0 {
		launch.Args = append(slices.Clip(launch.Args), "--admin-policy="+path.Join(s.homeAsSeen(), rules))
	}
	return launch, mounts, err
}
