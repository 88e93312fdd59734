package run

import (
	"cmp"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo/workspace"
)

func (e Started) fold(s *State) {
	*s = State{
		Run:       e.Run,
		Terms:     e.Terms,
		Status:    StatusRunning,
		Mirrored:  e.Terms.Base.Tree,
		Candidate: Candidate{Tree: e.Terms.Base.Tree},
	}
	s.Follows = e.Terms.After
	if e.Queued {
		s.Status = StatusQueued
	}
	if e.Terms.Kind == KindChange {
		s.WorkItem = &WorkItem{Reason: ForGoal, From: s.Candidate.Tree}
	}
}

func (e Began) fold(s *State) {
	step := e.Step
	s.Steps++
	s.Pending = &step
	if step.Role() != "" {
		s.Spend.Calls++
		s.Spend.Unpriced++
	}
	switch step.Kind {
	case Implement:
		if s.WorkItem == nil && step.WorkItem.IsFix() {
			_, redOnBase := s.RedChecks()
			s.Fixes++
			s.TriedRed = s.TriedRed || len(redOnBase) > 0
		}
		// The task is cut off until its call says otherwise, so a crash needs no event.
		task := *step.WorkItem
		task.CutOff = true
		s.toldIgnored = s.toldIgnored || len(task.Ignored) > 0
		s.WorkItem = &task
	case Edit:
		s.Opened = true
		s.beforeEdit = standing{status: s.Status, fault: s.Fault, acceptance: s.Acceptance}
		s.Status = StatusRunning
		s.Fault = nil
		s.Acceptance = nil
	}
}

func (e Prepared) fold(s *State) {
	s.Pending = nil
	s.Prepared = true
	s.Excluded = e.Excluded
	s.Warnings = union(s.Warnings, e.Warnings...)
	s.save(e.Candidate, "")
}

func (e Checked) fold(s *State) {
	s.Spend.Time += time.Duration(e.Took)
	for _, result := range e.Results {
		if result.Result.Red() && !s.Pending.mixed() { // a passing check did without
			s.Denied = union(s.Denied, result.Denied...)
		}
	}
	switch {
	case e.Unfinished:
	case s.Pending.Kind == Baseline:
		s.Baseline = &e
	case s.Pending.mixed():
		s.Mixed = appended(s.Mixed, e)
	default:
		s.Checked = appended(s.Checked, e)
	}
	s.Pending = nil
}

func (e Called) fold(s *State) {
	step := *s.Pending
	s.Spend.Time += time.Duration(e.Took)
	if cost := e.Outcome.Usage.CostUSD; cost != nil {
		s.Spend.CostUSD += *cost
		if !e.Outcome.Usage.Partial {
			s.Spend.Unpriced--
		}
	}
	s.Denied = union(s.Denied, e.Outcome.Denied...)
	for _, warning := range e.Outcome.Warnings {
		s.Warnings = union(s.Warnings, step.Agent+": "+warning)
	}
	if step.Kind == Implement {
		s.ended = &endedCall{step: step, Called: e}
		return
	}
	s.Pending = nil
	s.conclude(step, e)
}

// conclude takes on what came of a call.
func (s *State) conclude(step Step, e Called) {
	if e.Question != "" {
		s.ask(step, e.Question)
		return
	}
	if failure := e.Outcome.Failure; failure != nil && !e.Interrupted {
		s.Failure = (&CallFailure{step, *failure})
		if failure.Class == agent.Quota {
			s.OutOfQuota = union(s.OutOfQuota, step.Agent)
		}
	}
	if e.Interrupted || e.Outcome.Failure != nil {
		return
	}
	s.BackOffs, s.OutOfQuota = 0, without(s.OutOfQuota, step.Agent)
	unusable := appended(s.Unusable, e.Unusable)
	s.Unusable = nil
	switch {
	case step.Kind == Implement:
		// Leaving alone a check that was already red, or a file that is meant to be ignored, is an answer and no stall.
		s.Stalled = s.Candidate.Tree == step.WorkItem.From && step.WorkItem.Reason != ForRedBase &&
			step.WorkItem.Reason != ForIgnored
		s.WorkItem, s.Summary = nil, e.Outcome.Answer
	case step.Kind == Answer && e.Unusable == "":
		s.Answer, s.Summary = e.Outcome.Answer, e.Outcome.Answer
	case step.Kind == Plan && e.Plan != nil:
		s.Plan = &Planned{Plan: *e.Plan, Agent: step.Agent}
	case step.Kind == Advise && e.Verdict != nil && s.Plan != nil:
		plan := *s.Plan
		plan.Advice = new(s.reviewed(step, *e.Verdict))
		s.Plan = &plan
	case step.Kind == Review && e.Verdict != nil:
		review := s.reviewed(step, *e.Verdict)
		review.Findings = s.track(review.Findings)
		s.Reviews = appended(s.Reviews, review)
	default:
		s.Unusable = unusable
	}
}

func (s State) reviewed(step Step, verdict agent.Verdict) Reviewed {
	independent := s.Terms.Roles.Agent(step.Agent).independentOf(s.authors(step.Role()))
	return Reviewed{Tree: step.Tree, Notes: s.Notes, Agent: step.Agent, Independent: independent, Verdict: verdict}
}

func (Waited) fold(s *State) {
	s.Pending, s.Failure = nil, nil
	s.BackOffs++
}

func (e Saved) fold(s *State) {
	step := *s.Pending
	before := s.Candidate.Tree
	ended := s.ended
	s.Pending, s.ended = nil, nil
	s.save(e.Candidate, step.Agent)
	switch changed := s.Candidate.Tree != before; {
	case ended != nil:
		s.conclude(ended.step, ended.Called)
	case changed && step.Agent == "": // the person has taken the task over
		s.WorkItem = nil
		s.Failure = nil
		s.Stalled = false
		s.Fixes = 0
		s.asking = false
	case !changed && step.Kind == Edit: // they only looked
		s.Status = s.beforeEdit.status
		s.Fault = s.beforeEdit.fault
		s.Acceptance = s.beforeEdit.acceptance
	}
	s.remember(step.Agent)
}

// save takes on a tree that the named agent left, or the person if name is "".
func (s *State) save(candidate *Candidate, name string) {
	if candidate == nil {
		return
	}
	s.Dropped = union(s.Dropped, candidate.Dropped...)
	s.noteSecrets(s.Terms.Base.Tree, *candidate)
	asides := candidate.Asides
	if name == "" { // the person's copy knows nothing of the implementer's stash and branches
		asides = appended(s.Candidate.Asides, asides...)
	}
	if candidate.Tree == s.Candidate.Tree {
		s.Candidate.Asides = asides
		return
	}
	s.Candidate = *candidate
	s.Rebased = nil
	s.Unusable = nil
	s.Candidate.Asides = asides
	if name != "" {
		s.Writers = union(s.Writers, s.Terms.Roles.Agent(name).Profile.Vendor)
	}
}

func (e Mirrored) fold(s *State) { s.Pending, s.Mirrored = nil, e.Tree }

func (e Halted) fold(s *State) {
	s.Unattended = s.Unattended || s.Status == StatusQueued
	s.Status, s.Fault = e.Status, e.Fault
	if !s.Unsaved() {
		s.Pending = nil
	}
	if s.Changed() && s.Obstacle(true) == nil {
		s.Shown = union(s.Shown, s.Candidate.Tree)
	}
}

func (e Resumed) fold(s *State) {
	s.Unattended = s.Status == StatusQueued
	s.Terms.Budget, s.Terms.Roles.Agents = e.Budget, e.Agents
	if s.Fault != nil {
		switch s.Fault.Code {
		case fault.CheckEnvironment:
			s.Baseline = nil
			s.Checked = nil
			s.Mixed = nil
			s.remeasure = true
		case fault.ChecksFailed: // the cause may have been outside the tree
			s.Checked = slices.DeleteFunc(
				slices.Clone(s.Checked),
				func(c Checked) bool { return c.Tree == s.Candidate.Tree },
			)
		case fault.NoChange, fault.WorkSetAside:
			s.WorkItem = &WorkItem{Reason: ForGoal, From: s.Candidate.Tree}
		}
		if s.Fault.Code != fault.Interrupted {
			s.Failure = nil
			s.BackOffs = 0
			s.Stalled = false
			s.Unusable = nil
		}
	}
	s.Status = StatusRunning
	s.Fault = nil
	s.Acceptance = nil
}

func (e Revised) fold(s *State) {
	switch {
	case s.Terms.Kind == KindQuestion:
		s.Answer = ""
	case !s.planSettled():
		s.Superseded, s.Plan = cmp.Or(s.Plan, s.Superseded), nil
	default:
		s.WorkItem = s.revision()
	}
	s.Notes = appended(s.Notes, e.Note)
	s.startOver()
}

// startOver sets the run to work again, and forgets how its last round ended.
func (s *State) startOver() {
	s.Fixes = 0
	s.Failure = nil
	s.BackOffs = 0
	s.Stalled = false
	s.Unusable = nil
	s.ended = nil
	s.asking = false
	s.toldIgnored = false
	s.restored = ""
	s.Status = StatusRunning
	s.Fault = nil
	s.Acceptance = nil
	s.Rebased = nil
	s.beforeEdit = standing{status: s.Status} // an edit that is still open must not bring the acceptance back
}

// rebase moves the run to another base, where nothing has been judged yet.
func (s *State) rebase(base workspace.Base) {
	s.Terms.Base = base
	s.Prepared = false
	s.Baseline = nil
	s.Checked = nil
	s.Mixed = nil
	s.Reviews = nil
}

// revision is the implementer's task after a person's note.
func (s *State) revision() *WorkItem {
	task := WorkItem{Reason: ForRevision}
	if merge := s.Rebased; merge != nil {
		// Go on from the merge with the moved branch, or the same obstacle would return.
		task.Conflicts = merge.Conflicts
		task.Failed = slices.DeleteFunc(
			slices.Clone(merge.Results),
			func(r CheckResult) bool { return !r.Result.Red() },
		)
		s.rebase(merge.Onto)
		s.Candidate = merge.Candidate
	} else {
		task.Failed, _ = s.RedChecks()
		if review := s.Review(); review != nil {
			task.Blockers = review.Blockers()
		}
	}
	if violation := s.violation(); violation != nil {
		task.Refusal = violation.Message
	}
	task.From = s.Candidate.Tree
	return &task
}

func (e Accepted) fold(s *State) {
	s.Status = StatusAccepted
	s.Fault = nil
	s.Acceptance = &e
	s.asking = false
}

func (e Rejected) fold(s *State) {
	s.beforeRejection = standing{status: s.Status, fault: s.Fault, asking: s.asking}
	s.Status = StatusRejected
	s.Fault = nil
	s.Acceptance = nil
	s.Rejection = e.Note
	s.asking = false
	s.beforeEdit = standing{status: s.Status}
}

func (e Rebased) fold(s *State) {
	s.Pending, s.Rebased = nil, &e
	s.noteSecrets(e.Onto.Tree, e.Candidate)
}

func (e Landing) fold(s *State) { s.Landing = &e }

func (Landed) fold(s *State) { s.Status = StatusLanded }

func (Abandoned) fold(s *State) { s.Landing = nil }

func (e Pushed) fold(s *State) { s.Remote = e.Remote }

func (e PullRequestOpened) fold(s *State) { s.PullURL = e.URL }

func (Refused) fold(*State) {}

// appended is append that never writes into a list that an earlier State shares.
func appended[T any](list []T, items ...T) []T { return slices.Concat(list, items) }

func union(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = appended(list, item)
		}
	}
	return list
}

func without(list []string, items ...string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return slices.Contains(items, item) })
}
