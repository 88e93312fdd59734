package diagnose

import "github.com/landrail/landrail/internal/check"

// These names have moved to package check. This file goes once no caller uses them.
type (
	Hint = check.Hint
	Kind = check.HintKind
)

const (
	Host        = check.MissingHost
	Service     = check.MissingService
	Variable    = check.MissingVariable
	Tool        = check.MissingTool
	Outside     = check.OutsidePath
	Folder      = check.IgnoredFolder
	Ignored     = check.IgnoredFile
	Excluded    = check.ExcludedFile
	Uncommitted = check.UncommittedFile
)

var Caused = check.HasCause
