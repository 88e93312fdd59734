package run

import (
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
)

// FailedSetup returns the set-up command that kept these checks from running, or nil.
func (c *Checked) FailedSetup() *CheckResult {
	if i := slices.IndexFunc(c.Results, func(r CheckResult) bool { return r.Setup }); i >= 0 {
		return &c.Results[i]
	}
	return nil
}

// SetupFault is the error for a set-up command that fails on the base.
func SetupFault(failed CheckResult) *fault.Error {
	var refused string
	if len(failed.Denied) > 0 {
		refused = "; it was refused " + Some(
			failed.Denied,
		) + ", which `network.setup` in .landrail/config.yaml would allow"
	}
	if failed.Result == TimedOut {
		return fault.New(
			fault.CheckEnvironment,
			"the set-up command `%s` does not finish on the base in the sandbox%s",
			failed.Command,
			refused,
		)
	}
	return fault.New(
		fault.CheckEnvironment,
		"the set-up command `%s` fails on the base in the sandbox (exit status %d)%s",
		failed.Command,
		failed.Exit,
		refused,
	)
}
