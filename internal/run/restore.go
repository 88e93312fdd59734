package run

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
)

// A Version is a tree that a run has had, and can go back to.
type Version struct {
	Candidate Candidate
	Base      repo.Base
	// Notes are the revisions that the person had asked for by then.
	Notes   []string
	Summary string
	// Agent is the implementer that made it, or "" for the person.
	Agent string
	// Aside is set for work that was never the candidate. Only Candidate.Tree is known then.
	Aside *repo.Aside
}

// addVersions adds the candidate, and the work that was left beside it, to the versions.
func (s *State) addVersions(agentName string) {
	now := Version{Base: s.Terms.Base, Notes: s.Notes, Summary: s.Summary, Agent: agentName}
	for _, aside := range s.Candidate.Asides {
		if s.Version(aside.Tree) == nil {
			version := now
			version.Candidate = Candidate{Tree: aside.Tree}
			version.Aside = &aside
			s.Versions = appended(s.Versions, version)
		}
	}
	known := s.Version(s.Candidate.Tree)
	isNew := known == nil || known.Aside != nil || known.Base != now.Base
	if s.Changed() && isNew {
		now.Candidate = s.Candidate
		others := filtered(s.Versions, func(v Version) bool { return v.Candidate.Tree != s.Candidate.Tree })
		s.Versions = appended(others, now)
	}
}

// Version returns the version with this tree, or nil.
func (s State) Version(tree string) *Version {
	return last(s.Versions, func(v Version) bool { return v.Candidate.Tree == tree })
}

// NamedVersion returns the version whose tree the person's abbreviation names.
func (s State) NamedVersion(id string) (Version, error) {
	list := fault.VerbReport.On(s.Run)
	if len(id) < shortestTreeID {
		return Version{}, fault.New(fault.Usage, "--tree needs at least %d digits of the tree's id", shortestTreeID).
			ThenDo(list)
	}
	named := slices.DeleteFunc(slices.Clone(s.Versions), func(v Version) bool {
		return !strings.HasPrefix(v.Candidate.Tree, strings.ToLower(id))
	})
	switch len(named) {
	case 1:
		return named[0], nil
	case 0:
		return Version{}, fault.New(fault.InvalidInput, "run %s has had no candidate with the tree %.64q", s.Run, id).
			ThenDo(list)
	default:
		const format = "%s names more than one tree of run %s; give more digits"
		return Version{}, fault.New(fault.InvalidInput, format, id, s.Run).ThenDo(list)
	}
}

// restoreAction returns the action that makes a version's tree the candidate.
func (s State) restoreAction(tree string) fault.Action {
	return fault.VerbRestore.On(s.Run, "--tree", Short(tree))
}

// MayRestore refuses unless the run can go back to an earlier tree.
func (s State) MayRestore() error {
	switch {
	case s.Terms.Kind != KindChange:
		return s.readOnlyFault()
	case s.Status == StatusRejected:
		return nil
	case s.Unsaved():
		return s.unsavedFault()
	}
	return s.requireOpen()
}

// Restored makes an earlier tree the candidate again, with a new description
// of how it differs from the base. It also takes back a rejection.
type Restored struct {
	Candidate Candidate `json:"candidate"`
}

func (e Restored) admit(s State) error {
	if s.Version(e.Candidate.Tree) == nil {
		return outOfOrder(e)
	}
	return s.MayRestore()
}

func (e Restored) fold(s *State) {
	version := *s.Version(e.Candidate.Tree)
	if version.Base != s.Terms.Base {
		s.moveToBase(version.Base)
	}
	s.noteSecrets(version.Base.Tree, e.Candidate)
	s.Candidate = e.Candidate
	s.Candidate.Asides = version.Candidate.Asides
	// The later revisions are withdrawn, or the reviewer would ask for them again.
	s.Notes = s.withOpenSteers(version.Notes)
	s.Summary = version.Summary
	if version.Agent != "" {
		s.Writers = union(s.Writers, s.Terms.Roles.Agent(version.Agent).Profile.Vendor)
	}
	if version.Aside != nil && version.Aside.Kind == repo.AsideArtifacts {
		s.wantedArtifacts = union(s.wantedArtifacts, version.Aside.Paths...)
	}
	s.startRound()
	s.WorkItem = nil
	s.Pending = nil
	s.Rejection = ""
	s.restored = e.Candidate.Tree
	s.addVersions(version.Agent)
}

func (e Restored) trees(to treeMap) Event {
	e.Candidate = *e.Candidate.mapTrees(to)
	return e
}
