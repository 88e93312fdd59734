package run

import (
	"fmt"
	"reflect"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
)

// A Step is one thing to do. An event records its outcome.
type Step struct {
	Kind StepKind `json:"kind"`
	// Tree is what the step starts from or judges.
	Tree     string          `json:"tree,omitempty"`
	Agent    string          `json:"agent,omitempty"`
	WorkItem *WorkItem       `json:"task,omitempty"`
	Timeout  config.Duration `json:"timeout,omitzero"`
	// Checks has the indexes of the checks that a mixed run or a late baseline includes.
	Checks []int `json:"checks,omitempty"`
	// Fresh forbids a cached baseline.
	Fresh bool `json:"fresh,omitempty"`
	// Effort is how hard the agent should work on a call.
	Effort agent.Effort `json:"effort,omitempty"`
	// Ceiling is the dollars that a call may spend.
	Ceiling float64 `json:"ceiling,omitempty"`
	// Seats are the reviewers that a review calls side by side. Agent is then the first, and Ceiling is for each.
	Seats []Seat `json:"seats,omitempty"`
	// A wait lasts at least for Pause and until Until, but no longer than any Timeout.
	Pause config.Duration `json:"pause,omitzero"`
	Until time.Time       `json:"until,omitzero"`
	// Repeats means that the call after a wait takes the failed one's place in the budget of calls.
	Repeats bool `json:"repeats,omitempty"`
}

// StepKind names a step.
type StepKind string

// The kinds of step.
const (
	Prepare   StepKind = "prepare"   // Copy the base into the private store.
	Baseline  StepKind = "baseline"  // Run the checks on the base.
	Plan      StepKind = "plan"      // Ask for a plan.
	Advise    StepKind = "advise"    // Ask for a verdict on the plan.
	Answer    StepKind = "answer"    // Ask for the answer, in a run of kind KindQuestion.
	Wait      StepKind = "wait"      // Pause after a vendor's limit.
	Implement StepKind = "implement" // Ask for a change to the candidate.
	Check     StepKind = "checks"    // Run the checks on the candidate.
	OldTests  StepKind = "old_tests" // Run the base's tests on the candidate's code.
	NewTests  StepKind = "new_tests" // Run the candidate's tests on the base's code.
	Mutate    StepKind = "mutants"   // Break a few changed lines, and run the tests that can reach them.
	Review    StepKind = "review"    // Ask for a verdict on the candidate.
	Examine   StepKind = "examine"   // Ask for tests that the implementer never sees.
	ExamTests StepKind = "exam"      // Run those tests on the candidate.
	Edit      StepKind = "edit"      // Let the person edit the candidate.
	Rescue    StepKind = "rescue"    // Save what a killed step left behind.
	Mirror    StepKind = "mirror"    // Copy the candidate into the user's checkout.
	Rebase    StepKind = "rebase"    // Merge the accepted tree onto a branch that has moved.

	MessageHooks StepKind = "message" // Run the repository's hooks on the commit message.
)

// stepTraits is what the rules need to know about a kind of step.
type stepTraits struct {
	// role is set if the step calls an agent. A Called event records the end of that call.
	role agent.Role
	// edits means that the step can hold edits that are in no tree until it ends.
	edits bool
	// mayAsk means that the agent may leave a question for the person. A role that
	// judges may not, so that a question never takes the place of a verdict.
	mayAsk bool
	// endedBy is an event of the type that ends the step.
	endedBy Event
}

var stepKinds = map[StepKind]stepTraits{
	Prepare:   {endedBy: Prepared{}},
	Baseline:  {endedBy: Checked{}},
	Plan:      {endedBy: Called{}, role: agent.Planner, mayAsk: true},
	Advise:    {endedBy: Called{}, role: agent.Advisor},
	Answer:    {endedBy: Called{}, role: agent.Advisor},
	Wait:      {endedBy: Waited{}},
	Implement: {endedBy: Saved{}, role: agent.Implementer, edits: true, mayAsk: true},
	Check:     {endedBy: Checked{}},
	OldTests:  {endedBy: Checked{}},
	NewTests:  {endedBy: Checked{}},
	Mutate:    {endedBy: Mutated{}},
	Review:    {endedBy: Called{}, role: agent.Reviewer},
	Examine:   {endedBy: Called{}, role: agent.Reviewer},
	ExamTests: {endedBy: Examined{}},
	Edit:      {endedBy: Saved{}, edits: true},
	Rescue:    {endedBy: Saved{}, edits: true},
	Mirror:    {endedBy: Mirrored{}},
	Rebase:    {endedBy: Rebased{}},

	MessageHooks: {endedBy: MessageChecked{}},
}

// Role returns the role that the step calls, or "" if it calls no agent.
func (s Step) Role() agent.Role { return stepKinds[s.Kind].role }

func (s Step) callsAgent() bool { return s.Role() != "" }

func (s Step) edits() bool { return stepKinds[s.Kind].edits }

// mixed reports whether the step checks one side's code with the other's tests.
func (s Step) mixed() bool { return s.Kind == OldTests || s.Kind == NewTests }

// Label returns the name of the step that a person is shown.
func (s Step) Label() string {
	if s.WorkItem != nil && s.WorkItem.IsFix() {
		return "fix"
	}
	return string(s.Kind)
}

// Began records the intent to perform a step, before any of it happens.
type Began struct {
	Step Step `json:"step"`
}

func (e Began) admit(s State) error {
	step := e.Step
	newEdits := step.edits() && step.Kind != Rescue
	switch {
	case s.Follows != "":
		return fault.New(fault.WrongState, "run %s starts once run %s has landed", s.Run, s.Follows).
			ThenDo(fault.VerbResume.On(s.Run))
	case s.Unsaved() && step.Kind != Rescue:
		return s.unsavedFault()
	case newEdits && s.Terms.Kind != KindChange:
		return s.readOnlyFault()
	case newEdits && !s.planSettled():
		return fault.New(fault.WrongState, "the plan of run %s is not settled", s.Run).
			ThenDo(fault.VerbStatus.On(s.Run))
	case step.Kind == Edit, step.Kind == Rescue && s.Unsaved():
		return s.requireOpen()
	case step.Kind == Mirror && !s.mayMirror():
		return fmt.Errorf("run %s may not write the checkout", s.Run)
	case step.Kind == Rebase:
		return s.MayLand()
	case step.Kind == MessageHooks:
		return s.MayReword()
	case s.Status != StatusRunning:
		return fmt.Errorf("a run that is %s cannot %s", s.Status, step.Kind)
	case step.callsAgent():
		return s.admitCall(step)
	}
	return nil
}

func (e Began) fold(s *State) {
	step := e.Step
	s.Steps++
	s.Pending = &step
	if step.callsAgent() {
		s.Spend.Calls += step.calls()
		s.Spend.Unpriced += step.calls()
		s.sitting = sitting{open: step.Seats}
	}
	switch step.Kind {
	case Implement:
		s.beginWork(*step.WorkItem)
	case Edit:
		s.Opened = true
		s.beforeEdit = savedStatus{status: s.Status, fault: s.Fault, acceptance: s.Acceptance}
		s.setRunning()
	}
}

func (e Began) trees(to treeMap) Event {
	e.Step.Tree = to(e.Step.Tree)
	if e.Step.WorkItem != nil {
		item := *e.Step.WorkItem
		item.From = to(item.From)
		e.Step.WorkItem = &item
	}
	return e
}

// admitEnd refuses an event unless it is of the type that ends the pending step.
func (s State) admitEnd(event Event) error {
	if s.Pending == nil || reflect.TypeOf(event) != reflect.TypeOf(stepKinds[s.Pending.Kind].endedBy) {
		return outOfOrder(event)
	}
	return nil
}
