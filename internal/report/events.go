package report

import (
	"fmt"
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/store/journal"
)

// An Outcome is how a step ended, in words for a person.
type Outcome struct {
	// OK means that the step did its work. What it found may still deserve a warning.
	OK       bool
	Severity Severity
	Detail   string
}

func outcome(ok bool, detail string) Outcome {
	if ok {
		return Outcome{OK: true, Severity: Good, Detail: detail}
	}
	return Outcome{Severity: Bad, Detail: detail}
}

// StepName returns what a screen calls a step, given the label that JSON and evidence have for it.
func StepName(label string) string {
	switch run.StepKind(label) {
	case run.OldTests:
		return "old tests"
	case run.NewTests:
		return "new tests"
	case run.Rescue:
		return "recover"
	default:
		return label
	}
}

// StepOutcome describes the event that ends a step, given the state after it.
// It returns false for an event that is not worth a line.
func StepOutcome(ended run.Step, event run.Event, state run.State) (Outcome, bool) {
	switch e := event.(type) {
	case run.Checked:
		return checkedOutcome(ended.Kind, e, state), true
	case run.Mutated:
		return mutantsOutcome(e), true
	case run.Rebased:
		if len(e.Conflicts) > 0 {
			return outcome(false, "conflicts in "+run.SomePaths(e.Conflicts)), true
		}
		return checksOutcome(e.Results, " after the merge"), true
	case run.Called:
		return outcome(describeCall(e)), true
	case run.Examined:
		return examOutcome(e), true
	case run.Waited:
		return outcome(true, ""), true
	case run.Saved:
		if e.Candidate != nil && e.Candidate.Tree == ended.Tree {
			return outcome(true, "nothing changed"), true
		}
		return outcome(true, "edits saved"), e.Candidate != nil
	}
	return Outcome{}, false
}

func checkedOutcome(kind run.StepKind, e run.Checked, state run.State) Outcome {
	switch {
	case e.Unfinished:
		return outcome(false, "stopped before the end")
	case e.Cached:
		return outcome(true, "passed in an earlier run (cached)")
	case kind == run.Baseline:
		return checksOutcome(e.Results, " before any change")
	case kind == run.OldTests:
		return oldTestsOutcome(e.Results)
	case kind == run.NewTests:
		return newTestsOutcome(e.Results, state)
	}
	return checksOutcome(e.Results, "")
}

func checksOutcome(results []check.Result, when string) Outcome {
	var failed []string
	passed := 0
	for _, result := range results {
		switch {
		case result.Setup:
			return outcome(false, "the set-up command failed: "+result.Command)
		case result.Red():
			failed = append(failed, check.Label(result.Command, result.Dir))
		case result.Status == check.Passed:
			passed++
		}
	}
	switch {
	case len(failed) > 0:
		return outcome(false, "failed"+when+": "+run.Some(failed))
	case passed == 0:
		return outcome(true, "no check ran")
	}
	return outcome(true, run.Count(passed, "check", "checks")+" passed"+when)
}

// oldTestsOutcome describes the base's tests on the candidate's code. They ought to pass.
func oldTestsOutcome(results []check.Result) Outcome {
	if checks := checksOutcome(results, ""); !checks.OK {
		return Outcome{OK: true, Severity: Warning, Detail: "with the original tests in place, " + checks.Detail}
	}
	return outcome(true, "the original tests pass with the change")
}

// newTestsOutcome describes the candidate's tests on the base's code. They ought to fail.
func newTestsOutcome(results []check.Result, state run.State) Outcome {
	found := Outcome{OK: true, Severity: Warning}
	found.Detail = "the new tests pass without the change, so they do not show that it works"
	for i, result := range results {
		switch {
		case !result.Red():
		case state.BaseResult(i).Red():
			found.Severity, found.Detail = Neutral, "the new tests fail without the change, but that check failed already"
		case result.Status == check.TimedOut:
			found.Severity, found.Detail = Neutral, "the new tests do not finish without the change"
		case result.Setup, result.Unbuilt, result.Status == check.NotStarted:
			found.Severity, found.Detail = Neutral, "the new tests cannot run without the change"
		default:
			return outcome(true, "the new tests fail without the change, as they should")
		}
	}
	return found
}

func describeCall(e run.Called) (bool, string) {
	cost := "cost unknown"
	if e.Outcome.Usage.CostUSD != nil {
		cost = Dollars(*e.Outcome.Usage.CostUSD)
	}
	switch {
	case e.Question != "":
		return true, cost + ", has a question for you"
	case e.EndedForNote:
		return true, cost + ", ended to go on with your note"
	case e.Interrupted:
		return false, cost + ", stopped before the end"
	case e.Outcome.Failure != nil && e.Outcome.Failure.Class == agent.Unavailable:
		return false, cost + ", failed: unavailable: " + safetext.Line(e.Outcome.Failure.Message)
	case e.Outcome.Failure != nil:
		return false, cost + ", failed: " + string(e.Outcome.Failure.Class)
	case e.Unusable != "":
		return false, cost + ", no usable answer"
	case e.PlanRequest != "":
		return true, cost + ", asks for a plan"
	case e.Plan != nil:
		return true, cost + ", " + run.Count(len(e.Plan.Steps), "step", "steps")
	case e.Verdict != nil && slices.ContainsFunc(e.Verdict.Findings, agent.Finding.Blocks):
		return false, cost + ", " + FindingCounts(e.Verdict.Findings)
	}
	return true, cost
}

// DescribeDecision describes an event that belongs to no step, given the state after it.
// For any other event, what is "".
func DescribeDecision(event run.Event, state run.State) (what string, ok bool, detail string) {
	switch e := event.(type) {
	case run.Dequeued:
		return "began", true, "from " + run.Short(state.Terms.Base.Commit)
	case run.Started:
		if e.Queued {
			return "queued", true, ""
		}
		return "started", true, "from " + run.Short(e.Terms.Base.Commit)
	case run.Halted:
		if e.Fault != nil {
			return string(e.Status), e.Status == run.StatusWaiting, fmt.Sprintf("%s: %s", e.Fault.Code, e.Fault.Message)
		}
		return string(e.Status), true, ""
	case run.Decided:
		detail = "your decision"
		if e.ByPolicy {
			detail = "by your failover setting"
		}
		if e.To != nil {
			last := state.Switches[len(state.Switches)-1]
			detail = fmt.Sprintf("%s takes over from %s as %s; %s", last.To, last.From, last.Role, detail)
		}
		return e.Choice, true, detail
	case run.Resumed:
		return "resumed", true, ""
	case run.Answered:
		return "answered", true, e.Text
	case run.Revised:
		return "revised", true, e.Note
	case run.Steered:
		return "steered", true, e.Note
	case run.Accepted:
		detail = "tree " + run.Short(e.Tree)
		if e.Waiver != "" {
			detail += "; waived: " + e.Waiver
		}
		return "accepted", true, detail
	case run.Rejected:
		return "rejected", true, e.Note
	case run.Restored:
		return "restored", true, "tree " + run.Short(e.Candidate.Tree)
	case run.Restacked:
		detail = "onto the new candidate of run " + state.Terms.On
		if len(e.Conflicts) > 0 {
			detail += "; conflicts in " + run.SomePaths(e.Conflicts)
		}
		return "restacked", true, detail
	case run.Reinstated:
		return "restored", true, "the rejection is taken back"
	case run.Reverted:
		return "restored", true, "your checkout has what the run overwrote"
	case run.Landed:
		return "landed", true, "tree " + run.Short(state.Landing.Tree)
	case run.Pushed:
		return "pushed", true, e.Remote
	case run.PullRequestOpened:
		return "proposed", true, e.URL
	case run.Refused:
		return "refused", false, fmt.Sprintf("%s: %s", e.Request, e.Fault.Message)
	}
	return "", false, ""
}

// DescribeQuestion describes a question in one line.
func DescribeQuestion(q journal.Question) string {
	switch q.Kind {
	case step.HostQuestion:
		return q.Agent + " wants to reach " + q.Subject
	case step.SetupQuestion:
		return "a run that another agent started wants to download with: " + q.Subject
	case step.PermissionQuestion:
		return q.Agent + " asks permission for: " + q.Subject
	}
	return q.Subject
}
