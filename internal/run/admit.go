package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
)

// shortestTreeID is the fewest digits that may name a tree.
const shortestTreeID = 7

// Admit says why event may not be recorded in state s, or returns nil. The
// engine asks before every write, so these rules hold whoever the caller is.
func Admit(s State, event Event) error {
	if _, first := event.(Started); first != (s.Status == "") {
		return outOfOrder(event)
	}
	switch e := event.(type) {
	case Began:
		return s.admitStep(e.Step)
	case Prepared:
		return s.ends(Prepare)
	case Checked:
		return s.ends(Baseline, Check, OldTests, NewTests)
	case Called:
		if s.ended != nil || e.Question != "" && !s.MayAsk() {
			return outOfOrder(event)
		}
		return s.ends(Plan, Advise, Answer, Implement, Review)
	case Mirrored:
		return s.ends(Mirror)
	case Waited:
		return s.ends(Wait)
	case Saved:
		return s.ends(Implement, Edit, Rescue)
	case Decided:
		return s.admitDecision(e)
	case Answered:
		return s.admitAnswer(e)
	case Rebased:
		return cmp.Or(s.ends(Rebase), s.MayLand())
	case Halted:
		if !s.Status.AtWork() || e.Status == StatusReady && s.Obstacle(false) != nil ||
			!slices.Contains(
				[]Status{StatusQueued, StatusReady, StatusWaiting, StatusFailed, StatusStopped},
				e.Status,
			) {
			return fmt.Errorf("a run that is %s cannot halt as %s", s.Status, e.Status)
		}
	case Dequeued:
		return s.admitTurn(e)
	case Revised:
		if s.Terms.Kind == KindReview {
			return s.readOnly()
		}
		return s.open()
	case Resumed, Rejected:
		return s.open()
	case Restored:
		return s.admitRestore(e)
	case Reinstated:
		if s.Status != StatusRejected {
			return outOfOrder(event)
		}
	case Reverted:
		return s.MayRevert()
	case Accepted:
		return s.admitAcceptance(e)
	case Landing:
		return s.admitLanding(e)
	case Landed:
		if s.Landing == nil {
			return outOfOrder(event)
		}
		return s.admitLanding(*s.Landing)
	case Abandoned:
		return s.MayLand()
	case Pushed, PullRequestOpened:
		return s.MayPublish()
	}
	return nil
}

func outOfOrder(event Event) error { return fmt.Errorf("%T out of order", event) }

func (s State) admitStep(step Step) error {
	switch edits := step.Kind == Edit || step.Kind == Implement; {
	case s.Follows != "":
		return fault.New(fault.WrongState, "run %s starts once run %s has landed", s.Run, s.Follows).
			Then("landrail resume %s", s.Run)
	case s.Unsaved() && step.Kind != Rescue:
		return s.unsavedEdits()
	case edits && s.Terms.Kind != KindChange:
		return s.readOnly()
	case edits && !s.planSettled():
		return fault.New(fault.WrongState, "the plan of run %s is not settled", s.Run).Then("landrail status %s", s.Run)
	case step.Kind == Edit, step.Kind == Rescue && s.Unsaved():
		return s.open()
	case step.Kind == Mirror && (!s.Terms.InPlace || s.violation() != nil):
		return fmt.Errorf("run %s may not write the checkout", s.Run)
	case step.Kind == Rebase:
		return s.MayLand()
	case s.Status != StatusRunning:
		return fmt.Errorf("a run that is %s cannot %s", s.Status, step.Kind)
	case step.Role() != "" && s.asking:
		return fmt.Errorf("run %s waits for an answer", s.Run)
	case step.Role() != "" && step.Agent != s.pick(step.Role()):
		return fmt.Errorf("%s is not the %s of run %s", step.Agent, step.Role(), s.Run)
	}
	if spent := s.exhausted(step); spent != nil && step.Role() != "" {
		return spent
	}
	return nil
}

func (s State) ends(kinds ...StepKind) error {
	if s.Pending == nil || !slices.Contains(kinds, s.Pending.Kind) {
		return fmt.Errorf("no %s step has begun", kinds[0])
	}
	return nil
}

func (s State) unsavedEdits() error {
	return fault.New(fault.WrongState, "run %s has edits that are not saved yet", s.Run).
		Then("landrail resume %s", s.Run)
}

func (s State) readOnly() error {
	return fault.New(fault.WrongState, "run %s is a %s, and makes no change", s.Run, s.Terms.Kind).
		Then(`landrail run "what to change"`)
}

// open refuses once the run's fate is sealed.
func (s State) open() error {
	switch {
	case s.Status == StatusRejected:
		return fault.New(fault.WrongState, "run %s is already rejected", s.Run).Then("landrail restore %s", s.Run)
	case s.Status == StatusLanded:
		return fault.New(fault.WrongState, "run %s is already %s", s.Run, s.Status).Then("landrail status %s", s.Run)
	case s.Landing != nil:
		return fault.New(fault.WrongState, "run %s was interrupted while it landed", s.Run).
			Then("landrail resume %s", s.Run)
	}
	return nil
}

func (s State) admitAcceptance(e Accepted) error {
	if err := s.open(); err != nil {
		return err
	}
	if s.Terms.Kind != KindChange {
		return s.readOnly()
	}
	if e.Tree != s.Candidate.Tree {
		return s.moved()
	}
	if obstacle := s.Obstacle(e.Waiver != ""); obstacle != nil {
		return obstacle
	}
	return nil
}

// NamedTree returns the candidate's tree if the person can only have meant
// that one. id is what they typed: an abbreviation, or "".
func (s State) NamedTree(id string) (string, error) {
	tree := s.Candidate.Tree
	switch {
	case id == "" && slices.ContainsFunc(s.Shown, func(shown string) bool { return shown != tree }):
		return "", fault.New(fault.CandidateChanged, "run %s has had more than one candidate; look at the latest and name its tree", s.Run).
			Then("landrail accept %s --tree %s", s.Run, Short(tree))
	case id != "" && len(id) < shortestTreeID:
		return "", fault.New(fault.Usage, "--tree needs at least %d digits of the tree's id", shortestTreeID).
			Then("landrail status %s", s.Run)
	case !strings.HasPrefix(tree, strings.ToLower(id)):
		return "", s.moved()
	}
	return tree, nil
}

func (s State) moved() error {
	return fault.New(fault.CandidateChanged, "that is not the candidate of run %s, which is now tree %s", s.Run, Short(s.Candidate.Tree)).
		Then("landrail diff %s", s.Run)
}

// MayLand refuses unless the person has accepted the candidate as it is now.
func (s State) MayLand() error {
	switch {
	case s.Terms.Kind != KindChange:
		return s.readOnly()
	case s.Status == StatusLanded:
		return s.open()
	case s.Status == StatusAccepted && s.Acceptance.Tree == s.Candidate.Tree:
		return nil
	case s.Status == StatusReady:
		return fault.New(fault.NotAccepted, "no one has accepted run %s", s.Run).Then("%s", s.AcceptCommand())
	default:
		return fault.New(fault.NotAccepted, "run %s is %s, not accepted", s.Run, s.Status).
			Then("landrail status %s", s.Run)
	}
}

// AcceptCommand is the command that accepts the candidate.
func (s State) AcceptCommand() string {
	if _, err := s.NamedTree(""); err != nil {
		return fault.From(err).Next
	}
	return "landrail accept " + s.Run
}

func (s State) admitLanding(e Landing) error {
	if err := s.MayLand(); err != nil {
		return err
	}
	if e.Commit != "" && s.Terms.Base.Dirty {
		return outOfOrder(e)
	}
	if e.Tree == s.Acceptance.Tree {
		return nil
	}
	if merge := s.Rebased; merge == nil || merge.From != s.Acceptance.Tree || merge.Candidate.Tree != e.Tree {
		return fault.New(fault.NotAccepted, "tree %s is not the accepted one", Short(e.Tree)).
			Then("landrail status %s", s.Run)
	}
	if obstacle := s.MergeObstacle(); obstacle != nil {
		return obstacle
	}
	return nil
}

// MayPublish refuses unless the run has landed as a commit.
func (s State) MayPublish() error {
	switch {
	case s.Status != StatusLanded:
		if err := s.MayLand(); err != nil {
			return err
		}
		return fault.New(fault.Usage, "run %s has no commit yet", s.Run).Then("landrail land %s --commit --push", s.Run)
	case s.Landing.Commit == "":
		return fault.New(fault.WrongState, "run %s was applied to the working files, so it has no commit", s.Run).
			Then("git commit")
	}
	return nil
}
