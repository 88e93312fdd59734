package run

import (
	"slices"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
)

// Status is the one word that says where a run stands.
type Status string

// The statuses of a run.
const (
	StatusQueued   Status = "queued"
	StatusRunning  Status = "running"
	StatusWaiting  Status = "waiting"
	StatusReady    Status = "ready"
	StatusAccepted Status = "accepted"
	StatusLanded   Status = "landed"
	StatusRejected Status = "rejected"
	StatusFailed   Status = "failed"
	StatusStopped  Status = "stopped"
)

// Unfinished lists the statuses of a run that has neither landed nor been rejected.
var Unfinished = []Status{
	StatusQueued,
	StatusRunning,
	StatusWaiting,
	StatusReady,
	StatusAccepted,
	StatusFailed,
	StatusStopped,
}

// AtWork reports whether the run goes on with no one's help.
func (s Status) AtWork() bool { return s == StatusRunning || s == StatusQueued }

// State is all that is known of a run. Apply never changes what an earlier
// State points to.
type State struct {
	Run    string
	Terms  Terms
	Status Status
	Fault  *fault.Error // why it is waiting, failed or stopped

	// Unattended means that the run was detached, and no person has taken it up since.
	Unattended bool
	// Follows is Terms.After, until the run has taken its base from that one.
	Follows string

	Steps   int   // how many have begun
	Pending *Step // begun and not ended
	Spend   Spend

	Prepared  bool
	Opened    bool // the person has had a copy to edit
	Excluded  []string
	Candidate Candidate // the base's tree, until someone changes it
	Mirrored  string    // the last tree that was copied into the checkout, or the first base
	Versions  []Version // oldest first
	Baseline  *Checked
	Checked   []Checked // of candidates, oldest first
	Mixed     []Checked
	Reviews   []Reviewed
	Findings  []Tracked

	Plan       *Planned
	Superseded *Planned // the plan before a revision or an edit
	Answer     string   // to a question, since the last note

	WorkItem *WorkItem
	Fixes    int      // since the last revision
	TriedRed bool     // a fix was spent while a check was red on the base too
	Stalled  bool     // the last task ended and changed nothing
	Unusable []string // why each answer to the present question was of no use
	Notes    []string // the person's revisions
	Summary  string   // the last answer of the implementer, or to a question
	Writers  []string // the vendors that changed the candidate

	SecretChanges []SecretChange

	Exchanges []Exchange
	asking    bool // the last exchange is open

	Failure    *CallFailure
	BackOffs   int      // pauses since the last call that worked
	OutOfQuota []string // agents, until one of their calls works
	Switches   []Switched
	ended      *endedCall // an implementer's, until its edits are saved

	Dropped  []string
	Denied   []string
	Warnings []string

	Shown      []string // the trees that were put before the person
	Acceptance *Accepted
	Rebased    *Rebased
	Landing    *Landing // an intent until the status is landed
	Remote     string
	PullURL    string
	Rejection  string

	beforeEdit      standing
	beforeRejection standing
	restored        string // the tree that the person last went back to, which no fix may change
	toldIgnored     bool   // the implementer has been told of ignored source, since the last revision
	remeasure       bool   // the baseline was dropped because the machine was at fault
}

// standing is what a run returns to when the person opens it and changes nothing, or takes back a rejection.
type standing struct {
	status     Status
	fault      *fault.Error
	acceptance *Accepted
	asking     bool
}

// Spend is what a run has used. A call is unpriced from its start until it
// reports a cost.
type Spend struct {
	Calls    int
	Unpriced int
	CostUSD  float64
	Time     time.Duration
}

// Reviewed is a verdict on one tree.
type Reviewed struct {
	Tree        string
	Notes       []string // the revisions that the person had asked for
	Agent       string
	Independent bool
	agent.Verdict
}

// Blockers returns the findings that block.
func (r Reviewed) Blockers() []agent.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f agent.Finding) bool { return !f.Blocks() })
}

type endedCall struct {
	step Step
	Called
}

// Apply returns the state after event.
func Apply(s State, event Event) State {
	event.fold(&s)
	return s
}

// Changed reports whether the candidate differs from the base.
func (s State) Changed() bool { return s.Candidate.Tree != s.Terms.Base.Tree }

// Unsaved reports whether a step may have edits that are in no tree yet.
func (s State) Unsaved() bool {
	return s.Pending != nil && slices.Contains([]StepKind{Implement, Edit, Rescue}, s.Pending.Kind)
}

// Checks returns the latest run of the checks on the candidate, or nil.
func (s State) Checks() *Checked {
	return last(s.Checked, func(c Checked) bool { return c.Tree == s.Candidate.Tree })
}

// Review returns the latest verdict on the candidate, or nil.
func (s State) Review() *Reviewed {
	return last(s.Reviews, func(r Reviewed) bool { return r.Tree == s.Candidate.Tree })
}

// RedChecks splits the candidate's red checks into those that passed on the
// base and those that did not.
func (s State) RedChecks() (regressions, redOnBase []CheckResult) {
	checks := s.Checks()
	if checks == nil {
		return nil, nil
	}
	if failed := checks.FailedSetup(); failed != nil {
		return []CheckResult{*failed}, nil
	}
	for i, result := range checks.Results {
		switch {
		case !result.Result.Red():
		case s.BaseResult(i).Red():
			redOnBase = append(redOnBase, result)
		default:
			regressions = append(regressions, result)
		}
	}
	return regressions, redOnBase
}

// BaseResult is how check i did on the base; Skipped if it has not run there.
func (s State) BaseResult(i int) Result {
	if s.Baseline == nil || i >= len(s.Baseline.Results) {
		return Skipped
	}
	return s.Baseline.Results[i].Result
}

// CeilingBinds reports whether the dollar ceiling sees every call's cost.
func (s State) CeilingBinds() bool {
	unpriced := s.Spend.Unpriced
	if s.Status == StatusRunning && s.Pending != nil && s.Pending.Role() != "" && s.ended == nil {
		unpriced-- // its cost is still to come
	}
	return unpriced == 0 && !slices.ContainsFunc(s.Assignments(), func(p Assignment) bool { return !p.Priced })
}

func last[T any](list []T, match func(T) bool) *T {
	for _, item := range slices.Backward(list) {
		if match(item) {
			return &item
		}
	}
	return nil
}
