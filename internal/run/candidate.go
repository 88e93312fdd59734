package run

import (
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
)

// A Candidate is a saved tree and how it differs from the base.
type Candidate struct {
	Tree    string        `json:"tree"`
	Files   []repo.Change `json:"files,omitempty"`
	Dropped []string      `json:"dropped,omitempty"`
	// Secrets lists the files that gain a known secret.
	Secrets []string `json:"secrets,omitempty"`
	// SecretSites says where those secrets lie, so that a later process can read them back and redact them.
	SecretSites []repo.SecretSite `json:"secret_sites,omitempty"`
	// Markers lists the files that gain a conflict marker of a merge that landrail made.
	Markers []string `json:"markers,omitempty"`

	Edits Edits `json:"edits,omitzero"`
	// Unreadable lists the changed files whose content no diff shows, other than assets such as images.
	Unreadable []string `json:"unreadable,omitempty"`
	// Asides is the work that was left outside the tree.
	Asides []repo.Aside `json:"asides,omitempty"`
	// MaybeArtifacts lists the added files that may only be left over from running the checks.
	MaybeArtifacts []string `json:"maybe_artifacts,omitempty"`
}

// mapTrees returns a copy of c with its tree ids replaced, or nil if c is nil.
func (c *Candidate) mapTrees(to treeMap) *Candidate {
	if c == nil {
		return nil
	}
	mapped := *c
	mapped.Tree = to(c.Tree)
	mapped.Edits.OldTests = to(c.Edits.OldTests)
	mapped.Edits.NewTests = to(c.Edits.NewTests)
	mapped.Edits.NewTestsAlone = to(c.Edits.NewTestsAlone)
	mapped.Asides = slices.Clone(c.Asides)
	for i, aside := range c.Asides {
		mapped.Asides[i].Tree = to(aside.Tree)
	}
	return &mapped
}

func (c Candidate) changes(path string) bool {
	return slices.ContainsFunc(c.Files, func(file repo.Change) bool { return file.Path == path })
}

// Changed reports whether the candidate differs from the base.
func (s State) Changed() bool { return s.Candidate.Tree != s.Terms.Base.Tree }

// Unsaved reports whether a step may have edits that are in no tree yet.
func (s State) Unsaved() bool { return s.Pending != nil && s.Pending.edits() }

func (s State) unsavedFault() error {
	return fault.New(fault.WrongState, "run %s has edits that are not saved yet", s.Run).
		ThenDo(fault.VerbResume.On(s.Run))
}

// Saved ends a step that edits. Candidate is nil if there was nothing to save.
type Saved struct {
	Candidate *Candidate `json:"candidate,omitempty"`
}

func (e Saved) admit(s State) error { return s.admitEnd(e) }

func (e Saved) fold(s *State) {
	step, ended := *s.Pending, s.ended
	s.Pending = nil
	s.ended = nil
	before := s.Candidate.Tree
	s.save(e.Candidate, step.Agent)
	switch changed := s.Candidate.Tree != before; {
	case ended != nil:
		s.applyOutcome(ended.step, ended.Called)
	case changed && step.Agent == "": // The person has done the work themselves.
		s.takeOver()
		s.Failure = nil
		s.asking = false
	case !changed && step.Kind == Edit: // The person only looked.
		s.Status = s.beforeEdit.status
		s.Fault = s.beforeEdit.fault
		s.Acceptance = s.beforeEdit.acceptance
	}
	s.addVersions(step.Agent)
}

func (e Saved) trees(to treeMap) Event {
	e.Candidate = e.Candidate.mapTrees(to)
	return e
}

// save makes the tree that an agent left the candidate. An empty name stands for the person.
func (s *State) save(candidate *Candidate, name string) {
	if candidate == nil {
		return
	}
	s.Dropped = union(s.Dropped, candidate.Dropped...)
	s.noteSecrets(s.Terms.Base.Tree, *candidate)
	asides := candidate.Asides
	if name == "" { // The person's copy does not have the implementer's stash and branches.
		asides = appended(s.Candidate.Asides, asides...)
	}
	if candidate.Tree == s.Candidate.Tree {
		s.Candidate.Asides = asides
		return
	}
	s.Candidate = *candidate
	s.Candidate.MaybeArtifacts = filtered(candidate.MaybeArtifacts, func(path string) bool {
		return !slices.Contains(s.wantedArtifacts, path)
	})
	s.Rebased = nil
	s.Unusable = nil
	s.Candidate.Asides = asides
	if name != "" {
		s.Writers = union(s.Writers, s.Terms.Roles.Agent(name).Profile.Vendor)
	}
}

// A SecretChange is a change that was refused because it holds secrets. The run
// reads them back from these trees, so that it can still redact them.
type SecretChange struct {
	From, To string
	Sites    []repo.SecretSite
}

// noteSecrets remembers where a candidate holds secrets, given the base's tree.
func (w *Work) noteSecrets(base string, candidate Candidate) {
	change := SecretChange{From: base, To: candidate.Tree, Sites: candidate.SecretSites}
	known := slices.ContainsFunc(w.SecretChanges, func(c SecretChange) bool {
		return c.From == change.From && c.To == change.To && slices.Equal(c.Sites, change.Sites)
	})
	if len(change.Sites) > 0 && !known {
		w.SecretChanges = appended(w.SecretChanges, change)
	}
}
