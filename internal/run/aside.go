package run

import (
	"fmt"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/repo"
)

// Asides lists the work that is kept for the run and is not in the candidate.
func (s State) Asides() (asides []repo.Aside) {
	for _, aside := range s.Candidate.Asides {
		if aside.Kind == repo.AsideIgnored {
			aside.Paths = slices.DeleteFunc(slices.Clone(aside.Paths), s.Candidate.changes)
			if len(aside.Paths) == 0 {
				continue
			}
		}
		if aside.Tree != s.Candidate.Tree && aside.Kind != repo.AsideArtifacts {
			asides = append(asides, aside)
		}
	}
	return asides
}

// ignoredSource lists the ignored files that the implementer is asked about. An allowed generated file is ignored
// on purpose, so an edit to it is only flagged.
func (s State) ignoredSource() (paths []string) {
	for _, aside := range s.Asides() {
		if aside.Kind == repo.AsideIgnored {
			paths = union(paths, aside.Paths...)
		}
	}
	return slices.DeleteFunc(paths, s.Terms.inGenerated)
}

// nextForIgnoredSource gives the implementer one chance to add or remove the source files that
// an ignore rule keeps out, if that leaves a call for the review. Otherwise it returns nil.
func (s State) nextForIgnoredSource() Event {
	spare := s.Spend.Budgeted()+2 <= s.Terms.Budget.MaxCalls
	if s.toldIgnored || len(s.ignoredSource()) == 0 || s.Terms.Kind != KindChange || !s.mayFix() || !spare {
		return nil
	}
	return s.implement(WorkItem{Reason: ForIgnored, From: s.Candidate.Tree})
}

// noCandidateFault says why a run that has changed nothing halts.
func (s State) noCandidateFault() *fault.Error {
	asides := s.Asides()
	if len(asides) == 0 {
		return fault.New(fault.NoChange, "the implementer changed nothing").
			ThenDo(fault.VerbRevise.On(s.Run).WithInput("NOTE"))
	}
	where := DescribeAside(asides[0])
	return fault.New(fault.WorkSetAside, "there is no candidate yet, because the work is %s", where).
		ThenDo(s.restoreAction(asides[0].Tree))
}

func (s State) asideFlag(aside repo.Aside) RiskFlag {
	paths, restore := SomePaths(aside.Paths), s.restoreAction(aside.Tree)
	if aside.Kind == repo.AsideIgnored {
		const format = "an ignore rule keeps %s out of the change; `%s` takes it in"
		return RiskFlag{Code: FlagIgnoredSource, Message: fmt.Sprintf(format, paths, restore)}
	}
	const format = "work on %s is %s, and not in the change; `%s` makes it the candidate"
	return RiskFlag{Code: FlagWorkSetAside, Message: fmt.Sprintf(format, paths, DescribeAside(aside), restore)}
}

// DescribeAside says where work was left.
func DescribeAside(aside repo.Aside) string {
	switch aside.Kind {
	case repo.AsideIgnored:
		return "in files that an ignore rule matches"
	case repo.AsideArtifacts:
		return "with the files that the checks create"
	case repo.AsideStash:
		return "in the implementer's stash"
	case repo.AsideConflict:
		return "in your own edits, which conflict with a later candidate"
	default:
		return "on the implementer's branch " + safetext.Name(aside.Name)
	}
}
