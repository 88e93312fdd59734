package run

import "fmt"

// A RiskFlag is something unusual about a candidate that the reviewer and the
// person should know. It never fails a run.
type RiskFlag struct {
	// Code is the flag's name; see flags.md.
	Code string `json:"code"`
	// Message is what was found, in words.
	Message string `json:"message"`
}

type riskFlags []RiskFlag

func (f *riskFlags) add(code, format string, args ...any) {
	*f = append(*f, RiskFlag{Code: code, Message: fmt.Sprintf(format, args...)})
}

// Flags lists what is unusual about the candidate, most serious first.
func (s State) Flags() []RiskFlag {
	flags := riskFlags{} // It is never nil, so that its JSON is a list.
	if s.Terms.Sandbox == "none" {
		flags.add(FlagUnconfined,
			"`sandbox: none`: agents and checks could read and write all your files and reach any host")
	}
	if paths := s.Candidate.Unreadable; len(paths) > 0 {
		flags.add(FlagUnreadableChange,
			"the diff cannot show what changed in %s, so no one has read it", SomePaths(paths))
	}
	if message := s.uncheckedMessage(); message != "" {
		flags.add(FlagUncheckedChange, "%s", message)
	}
	flags = append(flags, s.staleFlags()...)
	for _, aside := range s.Asides() {
		flags = append(flags, s.asideFlag(aside))
	}
	flags = append(flags, s.testResultFlags()...)
	flags = append(flags, s.checkFlags()...)
	if paths := s.Candidate.Edits.Dependencies; len(paths) > 0 {
		flags.add(FlagDependenciesChanged, "dependencies change in %s", SomePaths(paths))
	}
	if review := s.Review(); review != nil && !review.AnyIndependent() && s.Terms.Roles.hadOtherVendor() {
		flags.add(FlagReviewNotIndependent,
			"no reviewer is left whose vendor is known to differ from the change's (%s), "+
				"so %s reviewed in a fresh call", Some(s.Writers), review.Agent)
	}
	if len(s.Dropped) > 0 {
		flags.add(FlagExcludedWrite,
			"writes to excluded paths, submodules or unfetched files, or of withheld old content, were dropped: %s%s",
			SomePaths(s.Dropped), droppedSettingsAdvice(s.Dropped))
	}
	if len(s.Denied) > 0 {
		flags.add(FlagAccessDenied,
			"the sandbox refused connections to %s; "+
				"`network` in .landrail/config.yaml or in the agent's profile would allow them", Some(s.Denied))
	}
	return flags
}

// checkFlags lists the reasons why passing checks may prove less than they seem to.
func (s State) checkFlags() (flags riskFlags) {
	edits := s.Candidate.Edits
	if len(edits.Checks) > 0 {
		flags.add(FlagChecksEdited,
			"the change edits how the checks run, so their passing may mean less: %s", SomePaths(edits.Checks))
	}
	if len(edits.Silenced) > 0 {
		flags.add(FlagCheckSilenced,
			"the change tells a linter or a type checker to overlook code: %s", Some(edits.Silenced))
	}
	if failing, _ := s.oldTests(); len(failing) > 0 {
		which := ""
		if names := s.brokenOldTests(); len(names) > 0 {
			which = " (" + Some(names) + ")"
		} else if failing[0].Unbuilt {
			which = ", which no longer build"
		}
		flags.add(FlagOldTestsFail,
			"%s passes only because tests changed, and fails with the base's tests%s; see %s",
			commands(failing), which, SomePaths(edits.Tests))
	}
	if s.weakensTests() {
		why, paths := "the new tests pass without the rest of the change, so they do not show that it works", edits.Tests
		switch {
		case edits.Scanned:
			why = "existing tests were rewritten and pass on the base's code too, so check that they ask no less"
			paths = edits.Weakened
		case edits.NewTests == s.Candidate.Tree:
			why = "only tests changed, so they pass on the base's code and show no fix"
		}
		flags.add(FlagNewTestsPassOnBase, "%s: %s", why, SomePaths(paths))
	} else if s.disarmsTests() {
		flags.add(FlagNewTestsPassOnBase,
			"an existing test lost an assertion or gained a way out, although the change passes it as it was: %s",
			SomePaths(edits.Disarmed))
	}
	switch unrun, rewrote := s.hookOutcome(); {
	case unrun != "":
		flags.add(FlagHooksNotRun, "the pre-commit hook did not run as a check: %s", unrun)
	case rewrote:
		flags.add(FlagHookRewrites,
			"the pre-commit hook would rewrite files; its edits are in the log and not in the change")
	}
	if len(s.Terms.OwnChecks()) == 0 && s.Terms.Kind != KindQuestion {
		flags.add(FlagNoChecks, "no check ran: none is configured or was detected; name one with --check")
	}
	return flags
}
