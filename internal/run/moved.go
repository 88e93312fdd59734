package run

import "github.com/landrail/landrail/internal/check"

// These names have moved. This file goes once no caller uses them.
type (
	CheckResult = check.Result
	Result      = check.Status
	Log         = check.Log
	Screenshot  = check.Screenshot
	Flag        = RiskFlag
)

const (
	Passed     = check.Passed
	Failed     = check.Failed
	TimedOut   = check.TimedOut
	NotStarted = check.NotStarted
	Skipped    = check.Skipped
)
