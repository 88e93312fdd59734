package run

import (
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
)

// A Step is one thing to do. Its outcome is one event.
type Step struct {
	Kind StepKind `json:"kind"`
	// Tree is what the step starts from or judges.
	Tree     string          `json:"tree,omitempty"`
	Agent    string          `json:"agent,omitempty"`
	WorkItem *WorkItem       `json:"task,omitempty"`
	Timeout  config.Duration `json:"timeout,omitzero"`
	// Checks are the indexes of those that a mixed run runs.
	Checks []int `json:"checks,omitempty"`
	// Fresh forbids a cached baseline.
	Fresh bool `json:"fresh,omitempty"`
	// Effort and Ceiling, the dollars that are left, are a call's.
	Effort  agent.Effort `json:"effort,omitempty"`
	Ceiling float64      `json:"ceiling,omitempty"`
	// A wait lasts for Pause, and on to Until, within any Timeout.
	Pause config.Duration `json:"pause,omitzero"`
	Until time.Time       `json:"until,omitzero"`
}

// StepKind names a step.
type StepKind string

// The steps, each with the event that ends it.
const (
	Prepare   StepKind = "prepare"   // Prepared
	Baseline  StepKind = "baseline"  // Checked
	Plan      StepKind = "plan"      // Called
	Advise    StepKind = "advise"    // Called
	Answer    StepKind = "answer"    // Called: a question's
	Wait      StepKind = "wait"      // Waited
	Implement StepKind = "implement" // Called, then Saved
	Check     StepKind = "checks"    // Checked
	OldTests  StepKind = "old_tests" // Checked: the base's tests on the candidate's code
	NewTests  StepKind = "new_tests" // Checked: the candidate's tests on the base's code
	Review    StepKind = "review"    // Called
	Edit      StepKind = "edit"      // Saved: the person edits the candidate
	Rescue    StepKind = "rescue"    // Saved: what a killed step left behind
	Mirror    StepKind = "mirror"    // Mirrored
	Rebase    StepKind = "rebase"    // Rebased
)

// Role is the role that the step calls, or "" if it calls no agent.
func (s Step) Role() agent.Role {
	switch s.Kind {
	case Plan:
		return agent.Planner
	case Advise, Answer:
		return agent.Advisor
	case Implement:
		return agent.Implementer
	case Review:
		return agent.Reviewer
	default:
		return ""
	}
}

// mixed reports whether the step checks one side's code with the other's tests.
func (s Step) mixed() bool { return s.Kind == OldTests || s.Kind == NewTests }

// Label is the step's name for a person.
func (s Step) Label() string {
	if s.WorkItem != nil && s.WorkItem.IsFix() {
		return "fix"
	}
	return string(s.Kind)
}

// A WorkItem is the work that the implementer owes. It outlives a call that is cut off.
type WorkItem struct {
	Reason Reason `json:"reason"`
	// From is the candidate when the task was set.
	From      string          `json:"from"`
	Failed    []CheckResult   `json:"failed,omitempty"`
	Blockers  []agent.Finding `json:"blockers,omitempty"`
	Conflicts []string        `json:"conflicts,omitempty"`
	// Ignored lists the new source files that an ignore rule keeps out of the candidate.
	Ignored []string `json:"ignored,omitempty"`
	// Refusal says why the candidate cannot stand as it is.
	Refusal string `json:"refusal,omitempty"`
	// CutOff means that an earlier call began this task and did not finish.
	CutOff bool `json:"cut_off,omitempty"`
}

// Reason says why the implementer is called.
type Reason string

// The reasons for a Task.
const (
	ForGoal       Reason = "goal"
	ForRevision   Reason = "revision"
	ForRegression Reason = "regression"
	ForRedBase    Reason = "red_base" // only checks that fail on the base too
	ForBlockers   Reason = "blockers"
	ForIgnored    Reason = "ignored_source"
)

// IsFix reports whether the task counts against the limit on fixes.
func (t WorkItem) IsFix() bool { return t.Reason != ForGoal && t.Reason != ForRevision }
