package inbox

import (
	"slices"
	"time"

	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/approval"
)

// An Item is one thing that waits for a person.
type Item struct {
	// ID is the id to give to a command. It is a run's number, or begins with a letter.
	ID string `json:"id"`
	// Kind is what the item asks of you.
	Kind Kind `json:"kind"`
	// Risk is what a careless answer could cost.
	Risk Risk `json:"risk"`
	// Assurance is how much the checks prove about a candidate; see assurance.md.
	Assurance run.Assurance `json:"assurance,omitempty"`
	// AssuranceReason is what was measured to earn that word, or why nothing could be.
	AssuranceReason string `json:"assurance_reason,omitempty"`
	// Run is the run that the item belongs to.
	Run string `json:"run,omitempty"`
	// Repository is the repository or folder that the item belongs to.
	Repository string `json:"repository"`
	// Title is the item in one line.
	Title string `json:"title"`
	// Message is the detail, in words.
	Message string `json:"message,omitempty"`
	// Merge is `current`, `clean` or `conflict`: how a candidate stands to the tip of its branch.
	Merge report.MergeStatus `json:"merge,omitempty"`
	// Conflicts are the paths that conflict with the branch.
	Conflicts []string `json:"conflicts,omitempty"`
	// ConflictsWith are the other waiting runs that conflict with this one.
	ConflictsWith []string `json:"conflicts_with,omitempty"`
	// Flags are the unusual things about a candidate.
	Flags []run.RiskFlag `json:"flags,omitempty"`
	// Choices are the answers that `landrail decide` takes.
	Choices []string `json:"choices,omitempty"`
	// Next is the command to type next.
	Next string `json:"next"`
	// Since is when the item began to wait.
	Since time.Time `json:"since"`
	// Lines is the number of lines that a candidate adds and removes.
	Lines int `json:"lines,omitempty"`
	// Approval is the message as separate fields, for a task that waits for an approval.
	Approval *approval.View `json:"approval,omitempty"`
	// On is the run that this one stands on, which must land first.
	On string `json:"on,omitempty"`
	// Race is present if the item stands for a whole race.
	Race *report.Race `json:"race,omitempty"`
}

// Kind says what an item waits for.
type Kind string

// The kinds of item.
const (
	Host       Kind = step.HostQuestion
	Permission Kind = step.PermissionQuestion
	Setup      Kind = step.SetupQuestion
	Allowance  Kind = "allowance"
	Approval   Kind = "approval"
	Workflow   Kind = "workflow"
	Failover   Kind = "failover"
	Question   Kind = "question"
	Mail       Kind = "mail"
	Memory     Kind = "memory"
	Plan       Kind = "plan"
	Failure    Kind = "failure"
	Waiver     Kind = "waiver"
	Candidate  Kind = "candidate"
	Landing    Kind = "landing"
)

// ofRun is the item of a run that has halted.
func ofRun(run journal.Summary, state run.State) Item {
	item := Item{
		ID:         run.ID,
		Kind:       kindFor(state.Status, state.Asks()),
		Run:        run.ID,
		Repository: run.Root,
		Title:      run.Title,
		Flags:      state.Flags(),
		Choices:    state.Choices(),
		Next:       report.NextCommand(state),
		Since:      run.Updated,
		Lines:      changedLines(state.Candidate),
	}
	item.Assurance, item.AssuranceReason = state.Assurance()
	if state.Fault != nil {
		item.Message = state.Fault.Message
	}
	return item
}

// ofWorkflow is the item of a workflow that waits or was stopped.
func ofWorkflow(w journal.Summary, s task.State) Item {
	return Item{
		ID: w.ID, Kind: Workflow, Repository: w.Root, Title: w.Title,
		Message: s.Fault.Message, Choices: s.Choices(), Next: s.Fault.Next, Since: w.Updated,
	}
}

// KindOf is the kind of item that the halted run with this brief is.
func KindOf(brief run.Brief) Kind { return kindFor(brief.Status, brief.Asks) }

// kindFor is the kind of item that a halted run is.
func kindFor(status run.Status, asks run.Request) Kind {
	switch {
	case status == run.StatusAccepted:
		return Landing
	case status == run.StatusReady:
		return Candidate
	case status == run.StatusFailed:
		return Failure
	case asks == run.AsksAllowance:
		return Allowance
	case asks == run.AsksAnswer:
		return Question
	case asks == run.AsksFailover:
		return Failover
	case asks == run.AsksApproval:
		return Plan
	}
	return Waiver
}

func changedLines(candidate run.Candidate) (lines int) {
	for _, file := range candidate.Files {
		lines += file.Added + file.Removed
	}
	return lines
}

// oneEachRace keeps, of each race's items, that of the best rival.
func oneEachRace(items []Item) []Item {
	waits := map[string]bool{}
	for _, item := range items {
		waits[item.Run] = true
	}
	return slices.DeleteFunc(items, func(item Item) bool {
		return item.Race != nil &&
			slices.ContainsFunc(
				item.Race.Rivals[:item.Race.Rank-1],
				func(better report.Rival) bool { return waits[better.ID] },
			)
	})
}
