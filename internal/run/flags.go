package run

import "fmt"

// A Flag is something unusual that the reviewer and the person should know.
// It never fails a run.
type Flag struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Flags lists what is unusual about the candidate, gravest first.
func (s State) Flags() []Flag {
	flags := []Flag{}
	add := func(raised bool, code, format string, args ...any) {
		if raised {
			flags = append(flags, Flag{Code: code, Message: fmt.Sprintf(format, args...)})
		}
	}
	add(
		s.Terms.Sandbox == "none",
		"unconfined",
		"`sandbox: none`: agents and checks could read and write all your files and reach any host",
	)
	unreadable := s.Candidate.Unreadable
	add(
		len(unreadable) > 0,
		"unreadable_change",
		"the diff cannot show what changed in %s, so no one has read it",
		SomePaths(unreadable),
	)
	unchecked := s.unchecked()
	add(len(unchecked) > 0, "unchecked_change",
		"no check covered %s; see `paths` and `dir` of the checks in .landrail/config.yaml", SomePaths(unchecked))
	for _, aside := range s.Asides() {
		flags = append(flags, s.asideFlag(aside))
	}
	edits := s.Candidate.Edits
	failing, _ := s.oldTests()
	add(
		len(edits.Checks) > 0,
		"checks_edited",
		"the change edits how the checks run, so their passing may mean less: %s",
		SomePaths(edits.Checks),
	)
	add(
		len(failing) > 0,
		"old_tests_fail",
		"%s passes only because tests changed, and fails with the base's tests; see %s",
		commands(failing),
		SomePaths(edits.Tests),
	)
	if edits.NewTests == s.Candidate.Tree {
		add(
			s.newTests() == proofPassed,
			"new_tests_pass_on_base",
			"only tests changed, so they pass on the base's code and show no fix: %s",
			SomePaths(edits.Tests),
		)
	} else {
		add(
			s.newTests() == proofPassed,
			"new_tests_pass_on_base",
			"the new tests pass without the rest of the change, so they do not show that it works: %s",
			SomePaths(edits.Tests),
		)
	}
	hook := s.Hook()
	add(hook.Unrun != "", "hooks_not_run", "the pre-commit hook did not run as a check: %s", hook.Unrun)
	add(
		hook.Rewrote && hook.Unrun == "",
		"hook_rewrites",
		"the pre-commit hook would rewrite files; its edits are in the log and not in the change",
	)
	add(
		len(s.Terms.OwnChecks()) == 0 && s.Terms.Kind != KindQuestion,
		"no_checks",
		"no check ran: none is configured or was detected; name one with --check",
	)
	add(len(edits.Dependencies) > 0, "dependencies_changed", "dependencies change in %s", SomePaths(edits.Dependencies))
	if review := s.Review(); review != nil {
		add(
			!review.Independent,
			"review_not_independent",
			"no reviewer is left whose vendor is known to differ from the change's (%s), so %s reviewed in a fresh call",
			Some(s.Writers),
			review.Agent,
		)
	}
	add(
		len(s.Dropped) > 0,
		"excluded_write",
		"writes to excluded paths, submodules or unfetched files were dropped: %s",
		SomePaths(s.Dropped),
	)
	add(
		len(s.Denied) > 0,
		"access_denied",
		"the sandbox refused connections to %s; `network` in .landrail/config.yaml or in the agent's profile would allow them",
		Some(s.Denied),
	)
	return flags
}
