package run

import (
	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/check"
)

// Work is the part of a [State] about the candidate, and what the implementer still has to do.
type Work struct {
	// Candidate has the base's tree until someone changes it.
	Candidate Candidate
	// Versions are the trees that the run can go back to, oldest first.
	Versions []Version
	// Mirrored is the last tree that was copied into the user's checkout, or else the first base.
	Mirrored string
	// Opened means that the person has had a copy to edit.
	Opened bool
	// Writers lists the vendors that changed the candidate.
	Writers []string
	// Dropped lists the paths whose writes were left out of the candidate.
	Dropped       []string
	SecretChanges []SecretChange

	// WorkItem is what the implementer has to do next, or nil.
	WorkItem *WorkItem
	// Fixes counts the fixes since the last revision.
	Fixes int
	// TriedRed means that a fix was made while a check was red on the base too.
	TriedRed bool
	// Stalled means that the last work item ended and changed nothing.
	Stalled bool
	// Summary is the implementer's last answer, or the last answer to the run's question.
	Summary string
	// Answer is the answer to the run's question. A revision clears it.
	Answer string

	// restored is the tree that the person last went back to. No fix may change it.
	restored string
	// mustLeave is the tree that the last work item had to change, or "".
	mustLeave string
	// wantedArtifacts lists the files that the checks create, and that the person has taken back in.
	wantedArtifacts []string
	// toldIgnored means that the implementer has been told of ignored source files since the last revision.
	toldIgnored bool
	// askedForTests means that surviving mutants have gone back to the implementer in this run.
	askedForTests bool
}

// startRound gives the implementer a full set of fixes again.
func (w *Work) startRound() {
	w.Fixes = 0
	w.Stalled = false
	w.toldIgnored = false
	w.restored = ""
}

// takeOver drops the implementer's work item, because the person has changed the candidate.
func (w *Work) takeOver() {
	w.WorkItem = nil
	w.Fixes = 0
	w.Stalled = false
}

// finishWork records that the implementer has completed item.
func (w *Work) finishWork(item WorkItem, summary string) {
	// It can be right to leave alone a check that was already red, or a file that is meant to be ignored,
	// and the candidate may already follow a steering note. No test may be able to notice a mutant.
	mustChange := item.Reason != ForRedBase && item.Reason != ForIgnored && item.Reason != ForSteering &&
		item.Reason != ForTests && item.Reason != ForMessage
	w.mustLeave = ""
	if mustChange {
		w.mustLeave = item.From
	}
	w.Stalled = mustChange && w.Candidate.Tree == item.From
	w.WorkItem = nil
	if item.Reason != ForMessage || w.Candidate.Tree != item.From {
		w.Summary = summary
	}
}

// beginWork records that the implementer has been called for item.
func (s *State) beginWork(item WorkItem) {
	if s.WorkItem == nil && item.IsFix() {
		_, redOnBase := s.RedChecks()
		s.Fixes++
		s.TriedRed = s.TriedRed || len(redOnBase) > 0
	}
	// The item counts as cut off until its call ends, so a crash needs no event.
	item.CutOff = true
	s.toldIgnored = s.toldIgnored || len(item.Ignored) > 0
	s.askedForTests = s.askedForTests || len(item.Survivors) > 0
	s.messageSentBack = s.messageSentBack || item.Reason == ForMessage
	s.WorkItem = &item
}

// A WorkItem is one request to the implementer. It outlives a call that is cut off.
type WorkItem struct {
	Reason Reason `json:"reason"`
	// From is the candidate when the item was set.
	From      string          `json:"from"`
	Failed    []check.Result  `json:"failed,omitempty"`
	Blockers  []agent.Finding `json:"blockers,omitempty"`
	Conflicts []string        `json:"conflicts,omitempty"`
	// Ignored lists the new source files that an ignore rule keeps out of the candidate.
	Ignored []string `json:"ignored,omitempty"`
	// Survivors are the mutants that the implementer is to write tests for.
	Survivors []check.Mutant `json:"survivors,omitempty"`
	// Refusal says why the candidate cannot stand as it is.
	Refusal string `json:"refusal,omitempty"`
	// CutOff means that an earlier call began this item and did not finish.
	CutOff bool `json:"cut_off,omitempty"`
}

// Reason says why the implementer is called.
type Reason string

// The reasons for a WorkItem.
const (
	ForGoal       Reason = "goal"
	ForRevision   Reason = "revision"
	ForSteering   Reason = "steering" // A note came after the last call had ended.
	ForRegression Reason = "regression"
	ForRedBase    Reason = "red_base" // The only red checks are red on the base too.
	ForMessage    Reason = "message"  // A hook refused the commit message.
	ForBlockers   Reason = "blockers"
	ForIgnored    Reason = "ignored_source"
	ForTests      Reason = "tests" // Some mutants survived.
)

// IsFix reports whether the item counts against the limit on fixes.
func (t WorkItem) IsFix() bool {
	return t.Reason != ForGoal && t.Reason != ForRevision && t.Reason != ForSteering
}

func (s State) mayFix() bool {
	return s.Fixes < s.Terms.Budget.MaxFixes && s.Candidate.Tree != s.restored
}

// implement begins the implementer's call for item.
func (s State) implement(item WorkItem) Event {
	item.Ignored = s.ignoredSource()
	return s.begin(Step{Kind: Implement, Agent: s.pick(agent.Implementer), Tree: s.Candidate.Tree, WorkItem: &item})
}

// Revised is a person's feedback on the candidate.
type Revised struct {
	Note string `json:"note"`
	// Attachments are the files that came with the note.
	Attachments []Attachment `json:"attachments,omitempty"`
	// Tests sends the surviving mutants along, as a request for tests.
	Tests bool `json:"tests,omitempty"`
}

func (e Revised) admit(s State) error {
	if s.Terms.Kind == KindReview {
		return s.readOnlyFault()
	}
	if e.Tests {
		return s.admitAskForTests()
	}
	return s.requireOpen()
}

func (e Revised) fold(s *State) {
	switch {
	case s.Terms.Kind == KindQuestion:
		s.Answer = ""
	case !s.planSettled():
		s.dropPlan()
	default:
		s.beginRevision()
	}
	if e.Tests {
		s.askForTests(e.Note)
	}
	s.Notes = appended(s.Notes, e.Note)
	s.Terms.attach(e.Attachments)
	s.startRound()
}

func (e Revised) trees(treeMap) Event { return e }

// beginRevision sets the implementer's work item after a person's note.
func (s *State) beginRevision() {
	item := WorkItem{Reason: ForRevision}
	if merge := s.Rebased; merge != nil {
		// Continue from the merge with the moved branch, or the same obstacle would return.
		item.Conflicts = merge.Conflicts
		item.Failed = filtered(merge.Results, check.Result.Red)
		s.moveToBase(merge.Onto)
		s.Candidate = merge.Candidate
	} else {
		item.Failed, _ = s.RedChecks()
		if review := s.Review(); review != nil {
			item.Blockers = review.Blockers()
		}
	}
	if violation := s.violation(); violation != nil {
		item.Refusal = violation.Message
	}
	item.From = s.Candidate.Tree
	s.WorkItem = &item
}
