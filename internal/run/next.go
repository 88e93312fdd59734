package run

import (
	"slices"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
)

// attempts is how often a role is asked for a usable answer.
const attempts = 2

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
	case s.brokenCheck() != nil:
		return fail(s.brokenCheck())
	case s.Terms.InPlace && s.Mirrored != s.Candidate.Tree && s.violation() == nil:
		return Began{Step: Step{Kind: Mirror, Tree: s.Candidate.Tree}}
	case s.asking:
		return s.awaitAnswer()
	case s.Failure != nil:
		return s.afterFailure()
	case s.Terms.Kind == KindQuestion && s.Answer == "":
		return s.question(Answer, fault.AgentFailed, "answer")
	case s.Terms.Kind == KindQuestion:
		return Halted{Status: StatusReady}
	case !s.planSettled():
		return s.planning()
	case s.WorkItem != nil:
		return s.implement(*s.WorkItem)
	case !s.Changed() && s.Terms.Kind == KindReview:
		return fail(
			fault.New(fault.NoChange, "the branch changes only excluded files").
				Then("git diff --stat %s", Short(s.Terms.Base.Commit)),
		)
	case !s.Changed():
		if next := s.askAboutIgnored(); next != nil {
			return next
		}
		return fail(s.unchanged())
	case s.violation() != nil:
		return fail(s.violation())
	case s.Stalled:
		return fail(fault.New(fault.NoProgress, "the implementer was asked for a change and made none").
			Then("landrail revise %s NOTE", s.Run))
	case s.Checks() == nil && len(s.Terms.Checks) > 0:
		return s.begin(Step{Kind: Check, Tree: s.Candidate.Tree})
	}
	if next := s.afterChecks(); next != nil {
		return next
	}
	if next := s.askAboutIgnored(); next != nil {
		return next
	}
	if next := s.mixing(); next != nil {
		return next
	}
	if next := s.afterReview(); next != nil {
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

// afterChecks returns nil when the candidate may go to review.
func (s State) afterChecks() Event {
	regressions, redOnBase := s.RedChecks()
	task := WorkItem{From: s.Candidate.Tree, Failed: appended(regressions, redOnBase...)}
	switch {
	case len(regressions) > 0 && s.Baseline.Cached: // blame the change only on today's evidence
		return s.begin(Step{Kind: Baseline, Tree: s.Terms.Base.Tree, Fresh: true})
	case s.Terms.Kind == KindReview: // no one will fix it, so the review is wanted anyway
	case len(regressions) > 0 && s.mayFix():
		task.Reason = ForRegression
		if s.TriedRed {
			task.Failed = regressions
		}
		return s.implement(task)
	case len(regressions) > 0:
		return fail(s.Obstacle(false))
	case len(redOnBase) > 0 && !s.TriedRed && s.mayFix():
		task.Reason = ForRedBase
		return s.implement(task)
	}
	return nil
}

// afterReview returns nil when the candidate has a passing verdict on today's terms.
func (s State) afterReview() Event {
	review := s.Review()
	switch {
	case review == nil || !slices.Equal(review.Notes, s.Notes):
		return s.question(Review, fault.NoVerdict, "verdict")
	case len(review.Blockers()) == 0, s.Terms.Kind == KindReview:
		return nil
	case s.mayFix():
		return s.implement(WorkItem{Reason: ForBlockers, From: s.Candidate.Tree, Blockers: review.Blockers()})
	default:
		return fail(s.Obstacle(false))
	}
}

// question begins a read-only call, unless its answer has been of no use too often.
func (s State) question(kind StepKind, code fault.Code, wanted string) Event {
	step := Step{Kind: kind, Tree: s.Candidate.Tree}
	if n := len(s.Unusable); n >= attempts {
		return fail(
			fault.New(code, "the %s gave no usable %s, twice: %s", step.Role(), wanted, s.Unusable[n-1]).
				Then("landrail resume %s", s.Run),
		)
	}
	step.Agent = s.pick(step.Role())
	return s.begin(step)
}

func (s State) mayFix() bool {
	return s.Fixes < s.Terms.Budget.MaxFixes && s.Candidate.Tree != s.restored
}

func (s State) implement(task WorkItem) Event {
	task.Ignored = s.ignoredSource()
	return s.begin(Step{Kind: Implement, Agent: s.pick(agent.Implementer), Tree: s.Candidate.Tree, WorkItem: &task})
}

// begin starts step under the time that is left, if the budget allows it.
func (s State) begin(step Step) Event {
	if spent := s.exhausted(step); spent != nil {
		return fail(spent)
	}
	step.Timeout = s.Terms.Budget.MaxTime - config.Duration(s.Spend.Time)
	if step.mixed() {
		step.Timeout /= 3 // a hang must leave time for the review
	}
	if step.Role() != "" {
		step.Timeout = min(step.Timeout, s.Terms.Budget.CallTimeout)
		step.Effort, step.Ceiling = s.Terms.Effort.For(step.Role()), s.Terms.Budget.MaxCostUSD-s.Spend.CostUSD
	}
	return Began{Step: step}
}

// exhausted says which budget forbids step, or returns nil.
func (s State) exhausted(step Step) *fault.Error {
	budget, call := s.Terms.Budget, step.Role() != ""
	switch {
	case s.Spend.Time >= time.Duration(budget.MaxTime):
		return fault.New(fault.BudgetExhausted, "the run has used its %s of working time", budget.MaxTime).
			Then("landrail resume %s --max-time %s", s.Run, 2*budget.MaxTime)
	case call && s.Spend.Calls >= budget.MaxCalls:
		return fault.New(fault.BudgetExhausted, "the run has used %d of %d calls, and needs another to %s", s.Spend.Calls, budget.MaxCalls, step.Kind).
			Then("landrail resume %s --max-calls %d", s.Run, s.Spend.Calls+2)
	case call && s.Spend.CostUSD >= budget.MaxCostUSD:
		return s.overCeiling()
	}
	return nil
}

func (s State) overCeiling() *fault.Error {
	ceiling := s.Terms.Budget.MaxCostUSD
	return fault.New(fault.BudgetExhausted, "the run has spent $%.4g of $%g", s.Spend.CostUSD, ceiling).
		Then("landrail resume %s --max-cost-usd %.4g", s.Run, 2*max(ceiling, s.Spend.CostUSD))
}

func fail(why *fault.Error) Halted { return Halted{Status: StatusFailed, Fault: why} }
