package report

import (
	"fmt"
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/store/journal"
)

// DescribeOutcome words the event that ends a step.
func DescribeOutcome(event run.Event) (ok bool, detail string, shown bool) {
	switch e := event.(type) {
	case run.Checked:
		if e.Unfinished {
			return false, "cut short", true
		}
		switch ok, detail = describeChecks(e.Results); {
		case e.Cached:
			detail = "cached: passed in an earlier run"
		case e.Mixed && ok:
			detail = "they pass"
		case e.Mixed:
			ok, detail = true, "they fail: "+detail
		}
	case run.Rebased:
		if len(e.Conflicts) > 0 {
			return false, "conflicts in " + run.SomePaths(e.Conflicts), true
		}
		ok, detail = describeChecks(e.Results)
	case run.Called:
		ok, detail = describeCall(e)
	case run.Waited:
		ok = true
	case run.Saved:
		return true, "edits saved", e.Candidate != nil
	default:
		return false, "", false
	}
	return ok, detail, true
}

func describeChecks(results []run.CheckResult) (bool, string) {
	var red []string
	for _, result := range results {
		if result.Setup {
			return false, "set-up: " + result.Command
		}
		if result.Result.Red() {
			red = append(red, result.Command)
		}
	}
	return len(red) == 0, run.Some(red)
}

func describeCall(e run.Called) (bool, string) {
	cost := "cost unknown"
	if e.Outcome.Usage.CostUSD != nil {
		cost = Dollars(*e.Outcome.Usage.CostUSD)
	}
	switch {
	case e.Question != "":
		return true, cost + ", left a question"
	case e.Interrupted:
		return false, cost + ", cut short"
	case e.Outcome.Failure != nil:
		return false, cost + ", failed: " + string(e.Outcome.Failure.Class)
	case e.Unusable != "":
		return false, cost + ", no usable answer"
	case e.Plan != nil:
		return true, cost + ", " + run.Count(len(e.Plan.Steps), "step", "steps")
	case e.Verdict != nil && slices.ContainsFunc(e.Verdict.Findings, agent.Finding.Blocks):
		return false, cost + ", " + FindingCounts(e.Verdict.Findings)
	}
	return true, cost
}

// DescribeDecision words an event that is no step's, given the state after it.
// For any other, what is "".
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

// DescribeQuestion words a question in one line.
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
