package run

import (
	"slices"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/projects"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
)

// ChecksFor returns the indexes of the checks that these changes call for. A detected check needs
// its project to be affected and still there, and a check with paths needs one of them to match.
func (s State) ChecksFor(changes []repo.Change) (indexes []int) {
	files := make([]string, len(changes))
	for i, change := range changes {
		files[i] = change.Path
	}
	affected := slices.DeleteFunc(s.Terms.Projects.Affected(files), func(p projects.Project) bool {
		return p.RemovedBy(changes)
	})
	for i, c := range s.Terms.Checks {
		switch {
		case s.LeftOut(i) != "":
		case c.Language != "" && !slices.ContainsFunc(affected, func(p projects.Project) bool { return p.Owns(c) }):
		case len(c.Paths) > 0 && !slices.ContainsFunc(files, func(f string) bool { return config.Match(c.Paths, f) }):
		default:
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// toldChecks bounds the deferred checks that a prompt lists before the change is known.
const toldChecks = 24

// ChecksToTell returns the indexes of the checks that an agent should hear of. Once there
// is a change, that leaves out the detected checks of the projects that it does not affect.
func (s State) ChecksToTell() (indexes []int) {
	called, deferred := s.ChecksFor(s.Candidate.Files), 0
	for i, c := range s.Terms.Checks {
		switch {
		case s.LeftOut(i) != "":
		case c.Language == "", slices.Contains(called, i), !s.Changed() && !c.Deferred:
			indexes = append(indexes, i)
		case !s.Changed() && deferred < toldChecks:
			indexes, deferred = append(indexes, i), deferred+1
		}
	}
	return indexes
}

// LeftOut says why the run goes without check i, which is red on the base. It is "" for a check that counts.
func (s State) LeftOut(i int) string {
	if s.Baseline == nil || i >= len(s.Baseline.Results) || s.Terms.Checks[i].Kind() == config.HookCheck {
		return ""
	}
	return s.Baseline.Results[i].Unrun
}

// Excuse says why the run can go without check i, which has just ended red on the base, or returns "".
// The earlier results are those of the checks before it.
func (s State) Excuse(i int, result check.Result, earlier []check.Result) string {
	c := s.Terms.Checks[i]
	reason := "it fails before any change"
	if result.Status == check.NotStarted {
		reason = "it cannot start here"
	}
	late := s.Pending != nil && len(s.Pending.Checks) > 0
	switch {
	case late && !s.Checks().Results[i].Red(): // It passes with the change, so it counts.
		return ""
	case c.Optional, c.Fallback && s.Terms.preferredPassed(i, earlier):
		return reason
	case c.Deferred && result.Status == check.NotStarted:
		return reason
	case late && !s.changesProjectOf(c):
		return reason + ", and none of its project's files changed"
	}
	return ""
}

// preferredPassed reports whether a test command that the project's CI runs has passed in place of check i.
func (t Terms) preferredPassed(i int, results []check.Result) bool {
	for j, c := range t.Checks[:i] {
		if c.Preferred && c.Dir == t.Checks[i].Dir && results[j].Status == check.Passed {
			return true
		}
	}
	return false
}

func (s State) changesProjectOf(c config.Check) bool {
	return slices.ContainsFunc(s.Candidate.Files, func(file repo.Change) bool {
		return s.Terms.Projects.Home(file.Path) == c.Folder()
	})
}

// decisiveOnBase returns the results on the base that can stop the run. A deferred check
// that was only tried early is not among them, since the change may never affect its project.
func (s State) decisiveOnBase() (results []check.Result) {
	for i, result := range s.Baseline.Results {
		if i >= len(s.Terms.Checks) || !s.Terms.Checks[i].Deferred || slices.Contains(s.measuredLate, i) {
			results = append(results, result)
		}
	}
	return results
}

// nextLateBaseline runs on the base the deferred checks whose result there has come to matter, or returns nil.
// It matters once a check is red on the candidate, or with the new tests on the base's code.
func (s State) nextLateBaseline() Event {
	checks, newTests := s.Checks(), s.mixedResults(NewTests)
	if checks == nil || checks.FailedSetup() != nil {
		return nil
	}
	var indexes []int
	for i, c := range s.Terms.Checks {
		red := checks.Results[i].Red() || newTests != nil && newTests.Results[i].Red()
		if c.Deferred && red && !slices.Contains(s.measuredLate, i) {
			indexes = append(indexes, i)
		}
	}
	if len(indexes) == 0 {
		return nil
	}
	return s.begin(Step{Kind: Baseline, Tree: s.Terms.Base.Tree, Checks: indexes})
}

// recordBaseline takes in a run of the checks on the base. It is a late one if it names its checks.
func (s *State) recordBaseline(e Checked, late []int) {
	if s.Baseline != nil && e.FailedSetup() == nil && len(e.Results) == len(s.Baseline.Results) {
		from, indexes := *s.Baseline, s.measuredLate
		if len(late) > 0 {
			e, from, indexes = from, e, late
		}
		e.Results = slices.Clone(e.Results)
		for _, i := range indexes {
			e.Results[i] = from.Results[i]
		}
	}
	s.Baseline, s.measuredLate = &e, appended(s.measuredLate, late...)

	// A check that is now left out no longer counts against the candidates that it ran on.
	s.Checked = slices.Clone(s.Checked)
	for n, checked := range s.Checked {
		results := slices.Clone(checked.Results)
		for i := range results {
			if results[i].Red() && !results[i].Setup && s.LeftOut(i) != "" {
				results[i].Status, results[i].Unrun = check.Skipped, s.LeftOut(i)
			}
		}
		s.Checked[n].Results = results
	}
}

// regressedFromCache reports whether a check is red whose pass on the base is only remembered from an earlier run.
func (s State) regressedFromCache() bool {
	for i, result := range s.Checks().Results {
		if s.Baseline.Cached && result.Red() && (result.Setup || !s.Terms.Checks[i].Deferred) {
			return true
		}
	}
	return false
}
