package run

// The codes of the flags that a run can raise, most serious first. Scripts match on them,
// so a released code never changes. The comments are the text of docs/reference/flags.md.
const (
	// FlagUnconfined means that the run used `sandbox: none`, so agents and checks could read and write all your
	// files and reach any host.
	FlagUnconfined = "unconfined"
	// FlagUnreadableChange means that the diff cannot show a changed file, and the file is not plainly an asset such
	// as an image.
	FlagUnreadableChange = "unreadable_change"
	// FlagUncheckedChange means that every check was skipped, or a changed source file is outside the `paths` of
	// every check that ran. A check with a `dir` and no `paths` covers only that folder, unless it is a folder
	// of tests. A detected check covers only the source of its own project and language. The flag is also
	// raised if the tests of an affected project were left out, or the change removes a project; see projects.md.
	// It is also raised when the change edits a likely input of an allowed generated file; see allow.md.
	FlagUncheckedChange = "unchecked_change"
	// FlagIgnoredSource means that an ignore rule keeps new source files out of the change. The implementer is first
	// asked, once, to add or delete them.
	// It is also raised when the implementer edits an allowed generated file.
	FlagIgnoredSource = "ignored_source"
	// FlagWorkSetAside means that some work is in the implementer's stash or on a side branch, or your own edits
	// conflict with a later candidate. `landrail restore` makes that work the candidate.
	FlagWorkSetAside = "work_set_aside"
	// FlagNoTestsRan means that a test runner passed without running any test, or that the base's tests were counted
	// and the candidate's runner ended early or reported nothing.
	FlagNoTestsRan = "no_tests_ran"
	// FlagTestsRemoved means that a test which ran on the base is gone or newly skipped. A renamed or moved test is
	// neither. That is expected when the goal removes the behaviour that was tested.
	FlagTestsRemoved = "tests_removed"
	// FlagFlaky means that a test both passed and failed with the change, and was not seen to vary without it.
	FlagFlaky = "flaky"
	// FlagCheckSilenced means that the change adds a comment or attribute that turns off a linter or a type checker.
	FlagCheckSilenced = "check_silenced"
	// FlagChecksEdited means that the change edits the scripts or settings that run the checks, so a pass may prove
	// less. A harmless cause is a new option of a linter.
	FlagChecksEdited = "checks_edited"
	// FlagOldTestsFail means that a check passes on the candidate, but fails when the base's tests are put back. That
	// is expected when the goal changes behaviour that was tested.
	FlagOldTestsFail = "old_tests_fail"
	// FlagNewTestsPassOnBase means that existing tests were rewritten and also pass on the base's code, so the change
	// did not need the rewrite, which may ask less than before. It is also raised when an existing test loses an
	// assertion, returns early or swallows a failure. Only adding tests does not raise it.
	FlagNewTestsPassOnBase = "new_tests_pass_on_base"
	// FlagHooksNotRun means that the repository's pre-commit hook did not run as a check.
	FlagHooksNotRun = "hooks_not_run"
	// FlagHookRewrites means that the pre-commit hook passed, but would rewrite files. Its edits are in its log and are
	// not part of the change.
	FlagHookRewrites = "hook_rewrites"
	// FlagNoChecks means that no check is configured and none was detected.
	FlagNoChecks = "no_checks"
	// FlagDependenciesChanged means that the change edits a lock file, `vendor/`, or the dependencies in a package
	// manifest.
	FlagDependenciesChanged = "dependencies_changed"
	// FlagReviewNotIndependent means that the reviewer's vendor is not known to differ from the vendors that wrote the
	// change, although you had a second vendor.
	FlagReviewNotIndependent = "review_not_independent"
	// FlagExcludedWrite means that a write was dropped, because it went to an excluded path, into a submodule, or to a
	// file that a partial clone has not fetched.
	FlagExcludedWrite = "excluded_write"
	// FlagAccessDenied means that the sandbox refused a connection that an agent or a failing check tried to make.
	FlagAccessDenied = "access_denied"
)
