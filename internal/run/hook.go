package run

import (
	"cmp"
	"slices"

	"github.com/landrail/landrail/internal/config"
)

// OwnChecks returns the checks less the commit hooks, which are always the last.
func (t Terms) OwnChecks() []config.Check {
	return slices.DeleteFunc(slices.Clone(t.Checks), func(c config.Check) bool { return c.Hook != "" })
}

// Hook sums up the pre-commit hooks on the candidate: why the first that did not
// run did not, and whether any rewrote files. It is zero if there is none, or not yet.
func (s State) Hook() (sum CheckResult) {
	checks := s.Checks()
	if checks == nil {
		return sum
	}
	for _, result := range checks.Results[min(len(s.Terms.OwnChecks()), len(checks.Results)):] {
		sum.Unrun, sum.Rewrote = cmp.Or(sum.Unrun, result.Unrun), sum.Rewrote || result.Rewrote
	}
	return sum
}
