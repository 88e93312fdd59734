package run

import (
	"cmp"

	"github.com/landrail/landrail/internal/config"
)

// OwnChecks returns the checks without the commit hooks, which always come last.
func (t Terms) OwnChecks() []config.Check {
	return filtered(t.Checks, func(c config.Check) bool { return c.Kind() != config.HookCheck })
}

// hookOutcome sums up the commit hooks on the candidate. It returns why the first
// hook that was skipped did not run, and whether any hook rewrote files.
func (s State) hookOutcome() (unrun string, rewrote bool) {
	checks := s.Checks()
	if checks == nil {
		return "", false
	}
	firstHook := min(len(s.Terms.OwnChecks()), len(checks.Results))
	for _, result := range checks.Results[firstHook:] {
		unrun = cmp.Or(unrun, result.Unrun)
		rewrote = rewrote || result.Rewrote
	}
	return unrun, rewrote
}
