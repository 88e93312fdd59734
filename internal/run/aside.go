package run

import (
	"fmt"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/repo/workspace"
)

// Asides lists the work that is kept for the run and is not in the candidate.
func (s State) Asides() (asides []workspace.Aside) {
	for _, aside := range s.Candidate.Asides {
		if aside.Kind == workspace.AsideIgnored {
			aside.Paths = slices.DeleteFunc(slices.Clone(aside.Paths), s.Candidate.changes)
			if len(aside.Paths) == 0 {
				continue
			}
		}
		if aside.Tree != s.Candidate.Tree {
			asides = append(asides, aside)
		}
	}
	return asides
}

func (c Candidate) changes(path string) bool {
	return slices.ContainsFunc(c.Files, func(file workspace.Change) bool { return file.Path == path })
}

// ignoredSource lists the new source files that an ignore rule keeps out of the candidate.
func (s State) ignoredSource() (paths []string) {
	for _, aside := range s.Asides() {
		if aside.Kind == workspace.AsideIgnored {
			paths = union(paths, aside.Paths...)
		}
	}
	return paths
}

// askAboutIgnored gives the implementer one chance to add or remove the source
// that an ignore rule swallowed, if a call is left over for the review. Otherwise it returns nil.
func (s State) askAboutIgnored() Event {
	spare := s.Spend.Calls+2 <= s.Terms.Budget.MaxCalls
	if s.toldIgnored || len(s.ignoredSource()) == 0 || s.Terms.Kind != KindChange || !s.mayFix() || !spare {
		return nil
	}
	return s.implement(WorkItem{Reason: ForIgnored, From: s.Candidate.Tree})
}

// unchanged is why a run with no candidate halts.
func (s State) unchanged() *fault.Error {
	asides := s.Asides()
	if len(asides) == 0 {
		return fault.New(fault.NoChange, "the implementer changed nothing").Then("landrail revise %s NOTE", s.Run)
	}
	return fault.New(fault.WorkSetAside, "there is no candidate yet, because the work is %s", DescribeAside(asides[0])).
		Then("%s", s.RestoreCommand(asides[0].Tree))
}

func (s State) asideFlag(aside workspace.Aside) Flag {
	restore := s.RestoreCommand(aside.Tree)
	if aside.Kind == workspace.AsideIgnored {
		return Flag{
			Code: "ignored_source",
			Message: fmt.Sprintf(
				"an ignore rule keeps %s out of the change; `%s` takes it in",
				SomePaths(aside.Paths),
				restore,
			),
		}
	}
	return Flag{
		Code: "work_set_aside",
		Message: fmt.Sprintf("work on %s is %s, and not in the change; `%s` makes it the candidate",
			SomePaths(aside.Paths), DescribeAside(aside), restore),
	}
}

// DescribeAside says where work was left.
func DescribeAside(aside workspace.Aside) string {
	switch aside.Kind {
	case workspace.AsideIgnored:
		return "in files that an ignore rule matches"
	case workspace.AsideStash:
		return "in the implementer's stash"
	case workspace.AsideConflict:
		return "in your own edits, which conflict with a later candidate"
	default:
		return "on the implementer's branch " + safetext.Name(aside.Name)
	}
}
