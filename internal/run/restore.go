package run

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo/workspace"
)

// A Version is a tree that a run has had, and can go back to.
type Version struct {
	Candidate Candidate
	Base      workspace.Base
	// Notes are the revisions that the person had asked for by then.
	Notes   []string
	Summary string
	// Agent is the implementer that made it, or "" for the person.
	Agent string
	// Aside is set for work that was never the candidate. Only Candidate.Tree is known then.
	Aside *workspace.Aside
}

// Restored makes an earlier tree the candidate again, as it is described today.
// It also takes back a rejection.
type Restored struct {
	Candidate Candidate `json:"candidate"`
}

// Reinstated takes back a rejection, and leaves the run as it was before.
type Reinstated struct{}

// Reverted means that an in-place run's edits are out of the user's checkout again.
type Reverted struct{}

// remember adds the candidate, and the work beside it, to the versions.
func (s *State) remember(agent string) {
	now := Version{Base: s.Terms.Base, Notes: s.Notes, Summary: s.Summary, Agent: agent}
	for _, aside := range s.Candidate.Asides {
		if s.Version(aside.Tree) == nil {
			version := now
			version.Candidate, version.Aside = Candidate{Tree: aside.Tree}, &aside
			s.Versions = appended(s.Versions, version)
		}
	}
	if known := s.Version(
		s.Candidate.Tree,
	); s.Changed() &&
		(known == nil || known.Aside != nil || known.Base != now.Base) {
		now.Candidate = s.Candidate
		others := slices.DeleteFunc(
			slices.Clone(s.Versions),
			func(v Version) bool { return v.Candidate.Tree == s.Candidate.Tree },
		)
		s.Versions = appended(others, now)
	}
}

// Version returns the version with this tree, or nil.
func (s State) Version(tree string) *Version {
	return last(s.Versions, func(v Version) bool { return v.Candidate.Tree == tree })
}

// NamedVersion returns the version whose tree the person's abbreviation names.
func (s State) NamedVersion(id string) (Version, error) {
	list := "landrail report " + s.Run
	if len(id) < shortestTreeID {
		return Version{}, fault.New(fault.Usage, "--tree needs at least %d digits of the tree's id", shortestTreeID).
			Then("%s", list)
	}
	named := slices.DeleteFunc(slices.Clone(s.Versions), func(v Version) bool {
		return !strings.HasPrefix(v.Candidate.Tree, strings.ToLower(id))
	})
	switch len(named) {
	case 1:
		return named[0], nil
	case 0:
		return Version{}, fault.New(fault.InvalidInput, "run %s has had no candidate with the tree %.64q", s.Run, id).
			Then("%s", list)
	default:
		return Version{}, fault.New(fault.InvalidInput, "%s names more than one tree of run %s; give more digits", id, s.Run).
			Then("%s", list)
	}
}

// RestoreCommand is the command that makes a version's tree the candidate.
func (s State) RestoreCommand(tree string) string {
	return "landrail restore " + s.Run + " --tree " + Short(tree)
}

// MayRestore refuses unless the run can go back to an earlier tree.
func (s State) MayRestore() error {
	switch {
	case s.Terms.Kind != KindChange:
		return s.readOnly()
	case s.Status == StatusRejected:
		return nil
	case s.Unsaved():
		return s.unsavedEdits()
	}
	return s.open()
}

func (s State) admitRestore(e Restored) error {
	if s.Version(e.Candidate.Tree) == nil {
		return outOfOrder(e)
	}
	return s.MayRestore()
}

func (e Restored) fold(s *State) {
	version := *s.Version(e.Candidate.Tree)
	if version.Base != s.Terms.Base {
		s.rebase(version.Base)
	}
	s.noteSecrets(version.Base.Tree, e.Candidate)
	s.Candidate = e.Candidate
	s.Candidate.Asides = version.Candidate.Asides
	// The later revisions are withdrawn, or the reviewer would ask for them again.
	s.Notes, s.Summary = version.Notes, version.Summary
	if version.Agent != "" {
		s.Writers = union(s.Writers, s.Terms.Roles.Agent(version.Agent).Profile.Vendor)
	}
	s.startOver()
	s.WorkItem = nil
	s.Pending = nil
	s.Rejection = ""
	s.restored = e.Candidate.Tree
	s.remember(version.Agent)
}

func (Reinstated) fold(s *State) {
	before := s.beforeRejection
	s.Status = before.status
	s.Fault = before.fault
	s.asking = before.asking
	s.Rejection = ""
	if s.Status == StatusAccepted { // the rejection withdrew the acceptance
		s.Status = StatusReady
	}
	if s.Status.AtWork() || s.Status == StatusReady && s.Obstacle(false) != nil {
		s.Status = StatusStopped
		s.Fault = fault.New(fault.Interrupted, "run %s is back, and is not ready yet", s.Run).
			Then("landrail resume %s", s.Run)
	}
}

// MirrorBase is the tree that the checkout held before the edits that it has from an in-place run.
func (s State) MirrorBase() string {
	if version := s.Version(s.Mirrored); version != nil {
		return version.Base.Tree
	}
	return s.Mirrored
}

// MayRevert refuses unless the checkout has edits of an in-place run that are in no commit of ours.
func (s State) MayRevert() error {
	switch {
	case !s.Terms.InPlace:
		return fault.New(fault.WrongState, "run %s was not started with --in-place, so it overwrote nothing", s.Run).
			Then("landrail status %s", s.Run)
	case s.Landing != nil && s.Landing.Commit != "":
		return fault.New(fault.WrongState, "the change of run %s is in a commit", s.Run).
			Then("git revert %s", Short(s.Landing.Commit))
	case s.Mirrored == s.MirrorBase():
		return fault.New(fault.WrongState, "your checkout has no edits of run %s", s.Run).
			Then("landrail status %s", s.Run)
	}
	return nil
}

func (Reverted) fold(s *State) { s.Mirrored = s.MirrorBase() }
