package run

import (
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
)

// Next returns what a running run does now: Began with the step to perform,
// a decision that the user's policy makes, or Halted.
func Next(s State) Event {
	switch {
	case s.Unsaved():
		return Began{Step: Step{Kind: Rescue, Agent: s.Pending.Agent, Tree: s.Candidate.Tree}}
	case !s.Prepared:
		return Began{Step: Step{Kind: Prepare}}
	case s.Baseline == nil && len(s.Terms.Checks)+len(s.Terms.Setup) > 0:
		return s.begin(Step{Kind: Baseline, Tree: s.Terms.Base.Tree, Fresh: s.remeasure})
	case len(s.Needs()) > 0:
		return s.askForNeeds()
	case s.brokenCheck() != nil:
		return fail(s.brokenCheck())
	case s.mustSortArtifacts():
		return s.begin(Step{Kind: Check, Tree: s.Candidate.Tree})
	case s.mayMirror() && s.Mirrored != s.Candidate.Tree:
		return Began{Step: Step{Kind: Mirror, Tree: s.Candidate.Tree}}
	case s.asking:
		return s.awaitAnswer()
	case s.Failure != nil:
		return s.afterFailure()
	case s.Terms.Kind == KindQuestion && s.Answer == "":
		return s.consult(Answer, fault.AgentFailed, "answer")
	case s.Terms.Kind == KindQuestion:
		return Halted{Status: StatusReady}
	case !s.planSettled():
		return s.nextForPlan()
	case s.needsExam():
		return s.askExaminer()
	case s.WorkItem != nil:
		return s.implement(*s.WorkItem)
	case len(s.OpenSteers()) > 0:
		return s.implementSteers()
	case !s.Changed():
		return s.nextWithoutCandidate()
	case s.violation() != nil:
		return fail(s.violation())
	case s.NeedsMessageCheck():
		return s.begin(Step{Kind: MessageHooks, Tree: s.Candidate.Tree})
	case s.Stalled:
		return fail(fault.New(fault.NoProgress, "the implementer was asked for a change and made none").
			ThenDo(fault.VerbRevise.On(s.Run).WithInput("NOTE")))
	case s.Checks() == nil && len(s.Terms.Checks) > 0:
		return s.begin(Step{Kind: Check, Tree: s.Candidate.Tree})
	}
	if next := s.nextLateBaseline(); next != nil {
		return next
	}
	if next := s.nextForRedChecks(); next != nil {
		return next
	}
	if next := s.nextForIgnoredSource(); next != nil {
		return next
	}
	if next := s.nextMixedRun(); next != nil {
		return next
	}
	if next := s.nextForMutants(); next != nil {
		return next
	}
	if next := s.nextForReview(); next != nil {
		return next
	}
	if next := s.nextForMessage(); next != nil {
		return next
	}
	switch obstacle := s.Obstacle(false); {
	case obstacle == nil:
		return Halted{Status: StatusReady}
	case s.Terms.Kind == KindReview:
		return fail(obstacle.Then("commit a fix, and run landrail review again"))
	default:
		return Halted{Status: StatusWaiting, Fault: obstacle}
	}
}

// nextWithoutCandidate returns the next event for a run whose work is done and has changed nothing.
func (s State) nextWithoutCandidate() Event {
	if s.Terms.Kind == KindReview {
		return fail(fault.New(fault.NoChange, "the branch changes only excluded files").
			Then("git diff --stat %s", Short(s.Terms.Base.Commit)))
	}
	if next := s.nextForIgnoredSource(); next != nil {
		return next
	}
	return fail(s.noCandidateFault())
}

// begin starts step with the time and money that are left, or halts the run if a budget is used up.
func (s State) begin(step Step) Event {
	if spent := s.exhausted(step); spent != nil {
		return fail(spent)
	}
	budget := s.Terms.Budget
	step.Timeout = budget.MaxTime - config.Duration(s.charged().Time)
	if step.mixed() {
		step.Timeout /= 3 // A test that hangs must leave time for the review.
	}
	if step.callsAgent() {
		step.Timeout = min(step.Timeout, budget.CallTimeout)
		step.Effort = s.Terms.Effort.For(step.Role())
		step.Ceiling = budget.MaxCostUSD - s.charged().CostUSD
	}
	return Began{Step: step}
}
