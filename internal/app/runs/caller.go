package runs

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
)

// keepScope refuses a caller's scope that may reach beyond the repository's.
func (r Request) keepScope(configured []string) error {
	if r.Caller == "" || len(configured) == 0 {
		return nil
	}
	for _, pattern := range r.Scope {
		if !slices.ContainsFunc(configured, func(outer string) bool { return globWithin(outer, pattern) }) {
			return fault.New(fault.NotPermitted,
				"the scope %q is not within the repository's, %q", pattern, configured).
				Then("landrail run --scope GLOB GOAL")
		}
	}
	return nil
}

// globWithin reports whether inner is outer, or lies in a folder that outer covers whole.
func globWithin(outer, inner string) bool {
	outer, inner = strings.TrimPrefix(outer, "./"), strings.TrimPrefix(inner, "./")
	folder, whole := strings.CutSuffix(outer, "/**")
	if !whole {
		folder, whole = strings.TrimSuffix(outer, "/"), !strings.ContainsAny(outer, `*?[{\`)
	}
	return inner == outer || outer == "**" || whole && strings.HasPrefix(inner, folder+"/")
}

// keepBudget refuses a caller's budget that exceeds the user's.
func (r Request) keepBudget(asked, users config.Budget) error {
	if r.Caller != "" &&
		(asked.MaxCalls > users.MaxCalls || asked.MaxFixes > users.MaxFixes || asked.MaxCostUSD > users.MaxCostUSD ||
			asked.MaxTime > users.MaxTime || asked.CallTimeout > users.CallTimeout) {
		return fault.New(fault.NotPermitted,
			"a caller may only lower the user's budget, which has %d calls and $%g", users.MaxCalls, users.MaxCostUSD).
			Then("landrail run --help")
	}
	return nil
}
