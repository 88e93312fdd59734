// Package report shows a run's state and history: as the JSON that scripts
// read, and in the words that every front end uses.
package report

import (
	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// A Report is a run as scripts see it. A released field keeps its name and meaning.
type Report struct {
	// OK is false if the run failed, stopped or waits, or if the request was refused.
	OK bool `json:"ok"`
	// Schema is `landrail.run/v1`.
	Schema string `json:"schema"`
	// ID is the run's number. A dry run has none.
	ID string `json:"id,omitempty"`
	// Kind is what the run is for.
	Kind run.Kind `json:"kind"`
	// State is where the run stands.
	State run.Status `json:"state,omitempty"`
	// Assurance is how much the checks prove about the candidate; see assurance.md. It is absent while the run
	// is at work or has no change.
	Assurance run.Assurance `json:"assurance,omitempty"`
	// AssuranceReason is what was measured to earn that word, or why nothing could be.
	AssuranceReason string `json:"assurance_reason,omitempty"`
	// DryRun is true if nothing was started.
	DryRun bool `json:"dry_run,omitempty"`
	// Code is the error code, when `ok` is false; see errors.md.
	Code fault.Code `json:"code,omitempty"`
	// Message is the reason in words, when `ok` is false.
	Message string `json:"message,omitempty"`
	// Next is the command to type next.
	Next string `json:"next,omitempty"`
	// Choices are the answers that `landrail decide` takes for this run now.
	Choices []run.Choice `json:"choices,omitempty"`
	// Needs is what the checks were shown to lack, while the run waits for `landrail allow`.
	Needs []check.Need `json:"needs,omitempty"`
	// Allowed is what the run's checks get because you allowed it, in this run or an earlier one.
	Allowed []check.Need `json:"allowed,omitempty"`
	// Questions are the held requests that wait for your answer while the run is at work.
	Questions []journal.Question `json:"questions,omitempty"`
	// Waits is the reason why a queued run cannot start yet, or why a suspended one does not go on.
	Waits *Wait `json:"waits,omitempty"`
	// After is the run that this one follows, from `--after`.
	After string `json:"after,omitempty"`

	// Stack is present if the run stands on another, or others stand on it; see stacks.md.
	Stack *Stack `json:"stack,omitempty"`
	// Team is present if a team's workers do the run's steps.
	Team *Team `json:"team,omitempty"`
	// Race is present if the run has rivals.
	Race *Race `json:"race,omitempty"`

	// Goal is the goal or the question, as you gave it.
	Goal string `json:"goal"`
	// Named is the named agent that `--as` chose.
	Named string `json:"named_agent,omitempty"`
	// Repository is the path of the repository.
	Repository string `json:"repository"`
	// Sandbox is the sandbox back end that the run uses.
	Sandbox string `json:"sandbox"`
	// InPlace is true if the run writes its edits into your checkout.
	InPlace bool `json:"in_place,omitempty"`
	// Base is where the run started.
	Base Base `json:"base"`
	// Agents are the agents that have a role in the run.
	Agents []Agent `json:"agents"`
	// Switches are the failovers from one agent to another.
	Switches []run.Switched `json:"switches,omitempty"`
	// Effort is the run's level of effort.
	Effort run.Effort `json:"effort"`
	// Posture is the permissions and the approval mode that the run started with.
	Posture config.Posture `json:"posture"`
	// Forecast is the number of calls to expect, in a dry run.
	Forecast *Forecast `json:"forecast,omitempty"`
	// Plan is the plan, if the run has one.
	Plan *Plan `json:"plan,omitempty"`
	// Answer is the answer, if the run is a question.
	Answer string `json:"answer,omitempty"`
	// Budget is the run's limits. For a rival, it is that run's share of the race's budget.
	Budget config.Budget `json:"budget"`
	// Step is the step in progress, while the run is at work.
	Step run.StepKind `json:"step,omitempty"`
	// Candidate is the proposed change, or null while there is none.
	Candidate *Tree `json:"candidate"`
	// Candidates are all the trees that the run can go back to, oldest first.
	Candidates []Version `json:"candidates,omitempty"`
	// Summary is the implementer's own account of the change.
	Summary string `json:"summary,omitempty"`
	// Checks are the results of the checks.
	Checks []Check `json:"checks"`
	// Tests is a sentence on what the old and new tests showed, if they raised no flag.
	Tests string `json:"tests,omitempty"`
	// TestNotes names the flaky and the waived tests, whose failures were not held against the change.
	TestNotes []string `json:"test_notes,omitempty"`
	// Mutants are the small breakages of the changed lines that were put to the tests.
	Mutants []check.Mutant `json:"mutants,omitempty"`
	// Attachments are the names of the files that were given with `--attach`.
	Attachments []string `json:"attachments,omitempty"`
	// Review is the verdict on the candidate, or null if it has not been reviewed.
	Review *Review `json:"review"`
	// Examination is the examiner's tests and their result, in a run with `--examine`.
	Examination *Examination `json:"examination,omitempty"`
	// EarlierFindings are the blockers and notes of earlier rounds that the last review no longer reports.
	EarlierFindings []run.Tracked `json:"earlier_findings,omitempty"`
	// Flags are the unusual things about the candidate, gravest first.
	Flags []run.RiskFlag `json:"flags"`
	// MCPCalls are the agents' calls to your MCP servers, oldest first; see mcp-servers.md.
	MCPCalls []run.MCPCall `json:"mcp_calls,omitempty"`
	// Warnings are problems with the private copies and the agents' calls.
	Warnings []string `json:"warnings,omitempty"`
	// Notices are remarks about this request.
	Notices []string `json:"notices,omitempty"`
	// Spend is what the run has used.
	Spend Spend `json:"spend"`
	// Accepted is present once you have accepted the candidate.
	Accepted *run.Accepted `json:"accepted,omitempty"`
	// Rejection is the note that you gave when you rejected the run.
	Rejection string `json:"rejection,omitempty"`
	// Landed is present once the change has landed.
	Landed *Landed `json:"landed,omitempty"`
	// Undone is present once `landrail undo` has taken the landing back.
	Undone *Undone `json:"undone,omitempty"`
	// Merge is `current` if the branch has not moved, `clean` if it has and the candidate merges with its tip, or
	// `conflict`. It is absent if no candidate waits, or there is no branch to compare with.
	Merge MergeStatus `json:"merge,omitempty"`
	// Conflicts are the paths that conflict with the branch.
	Conflicts []string `json:"conflicts,omitempty"`

	// Refused means that the code is the request's, and not the run's own.
	Refused bool `json:"-"`
	// Excerpted means that the diff which goes with this report was only a part.
	Excerpted bool `json:"-"`
	// Waivable means that only a waiver stands between the candidate and its acceptance.
	Waivable bool `json:"-"`

	action fault.Action // see NextAction
	tally  testTally
}

// Base is where a run started.
type Base struct {
	// Commit is the commit that the run started from. It is empty for a folder with no repository.
	Commit string `json:"commit"`
	// Tree is the git tree that the run started from.
	Tree string `json:"tree"`
	// Branch is the branch that the run started from, if any.
	Branch string `json:"branch"`
	// Dirty is true if the tree has files that are in no commit.
	Dirty bool `json:"dirty,omitempty"`
}

// Agent says who has a role and who pays.
type Agent struct {
	// Role is the agent's role.
	Role agent.Role `json:"role"`
	// Name is the name of the agent's profile.
	Name string `json:"name"`
	// Vendor is the maker of the agent's model.
	Vendor string `json:"vendor"`
	// Payer is what pays for the agent's calls.
	Payer agent.Payer `json:"payer"`
	// Address is where the agent's requests go, if that is not the vendor's own address.
	Address string `json:"address,omitempty"`
	// Model is the model that is asked for, if the profile or your own setting in the CLI names one.
	Model string `json:"model,omitempty"`
	// Effort is the level of effort in this role.
	Effort agent.Effort `json:"effort"`
	// Inherited is what the agent gets of your own set-up for its CLI; see agent-setup.md#your-own-set-up.
	Inherited agent.Inherited `json:"inherited,omitzero"`
	// Command is the command line that would start the agent, in a dry run.
	Command []string `json:"command,omitempty"`
}

// A Forecast is the budget's arithmetic.
type Forecast struct {
	// LeastCalls is the number of calls if no fix is needed.
	LeastCalls int `json:"least_calls"`
	// MostCalls is the number of calls if every fix is used and no call is repeated.
	MostCalls int `json:"most_calls"`
}

// Plan is a plan and the advice on it.
type Plan struct {
	agent.Plan
	// Agent is the agent that wrote the plan.
	Agent string `json:"agent"`
	// Edited is true if you edited the plan.
	Edited bool `json:"edited"`
	// Approved is true if you approved the plan.
	Approved bool `json:"approved"`
	// Advice is the advisor's verdict on the plan, or null if there is none.
	Advice *Review `json:"advice"`
}

// Tree is a candidate.
type Tree struct {
	// Tree is the id of the candidate's git tree.
	Tree string `json:"tree"`
	// Files are the files that differ from the base.
	Files []repo.Change `json:"files"`
	// Message is the commit message that would land.
	Message string `json:"message,omitempty"`
	// DraftMessage is that message as it was written, before the hooks and the trailers. It is the text to edit.
	DraftMessage string `json:"draft_message,omitempty"`
	// MessageRefusal has the words of a hook that refused the message.
	MessageRefusal string `json:"message_refusal,omitempty"`
	// UnrunHooks has a sentence for each message hook that could not run.
	UnrunHooks []string `json:"unrun_hooks,omitempty"`
	// LeftOut is present if the implementer also left files that the checks themselves create.
	LeftOut *LeftOut `json:"left_out,omitempty"`
}

// LeftOut is the files that are not in a candidate because the checks create them.
type LeftOut struct {
	// Paths are the files, up to 200.
	Paths []string `json:"paths"`
	// Tree is the id of the tree that has them, for `restore --tree`.
	Tree string `json:"tree"`
}

// A Version is a tree that the run has had as its candidate, or that holds work which was set aside.
type Version struct {
	// Tree is the id of the git tree, for `--tree`.
	Tree string `json:"tree"`
	// Current is true if this tree is the candidate now.
	Current bool `json:"current"`
	// Agent is the agent that made the tree. It is absent for your own edit.
	Agent string `json:"agent,omitempty"`
	// Note is the last revision that you had asked for when the tree was made.
	Note string `json:"note,omitempty"`
	// Aside is where the work was left, if it was set aside.
	Aside repo.AsideKind `json:"aside,omitempty"`
	// Description is a phrase on how large the change is, or where the work was left.
	Description string `json:"description"`
}

// Check is one check on the candidate and on the base.
type Check struct {
	// Name is the check's name, if it has one.
	Name string `json:"name,omitempty"`
	// Command is the command that the check runs.
	Command string `json:"command"`
	// Dir is the check's working folder, unless that is the repository's root.
	Dir string `json:"dir,omitempty"`
	// LeftOut says why the run goes without a check that is red on the base.
	LeftOut string `json:"left_out,omitempty"`
	// Unaffected is true for a detected check whose project no change has affected.
	Unaffected bool `json:"unaffected,omitempty"`
	// Result is the outcome on the candidate.
	Result check.Status `json:"result"`
	// SetupFailed is true if the check did not run on the candidate, because a set-up command failed first.
	SetupFailed bool `json:"setup_failed,omitempty"`
	// Base is the outcome on the base.
	Base check.Status `json:"base"`
	// BaseCached is true if the outcome on the base comes from an earlier run.
	BaseCached bool `json:"base_cached,omitempty"`
	// Output is an excerpt of the output, when the check keeps the run from being ready.
	Output string `json:"output,omitempty"`
	// Withheld is what the check needed and the sandbox did not provide.
	Withheld []check.Hint `json:"withheld,omitempty"`
	// Tests counts the tests that the check ran on the candidate. It is absent if they could not be counted.
	Tests *TestCounts `json:"tests,omitempty"`
	// Uncounted says why the check's tests could not be counted.
	Uncounted string `json:"uncounted,omitempty"`
	// Screenshots are the pictures that a browser check took of the candidate.
	Screenshots []Screenshot `json:"screenshots,omitempty"`
}

// notRun is the result of a check that has not run on that tree yet.
const notRun check.Status = "not_run"

// Review is the verdict on the candidate.
type Review struct {
	// Agent is the agent that gave the verdict.
	Agent string `json:"agent"`
	// Verdict is `pass` or `fail`.
	Verdict string `json:"verdict"`
	// Independent is true if that agent's vendor is known to differ from the vendors that wrote the work.
	Independent bool `json:"independent"`
	// Summary is the agent's own summary.
	Summary string `json:"summary"`
	// Findings are the blockers and notes.
	Findings []agent.Finding `json:"findings"`
	// Reviewers has each reviewer's own verdict, if there were several. The fields above are then those of the
	// first reviewer that blocks, or else of the first reviewer, but with the findings of all.
	Reviewers []Reviewer `json:"reviewers,omitempty"`
}

// Spend is what a run has used.
type Spend struct {
	// Calls is the number of agent calls, failed ones included.
	Calls int `json:"calls"`
	// CostUSD is the sum of the priced calls in dollars, or null if no call was priced.
	CostUSD *float64 `json:"cost_usd"`
	// UnpricedCalls is the number of calls whose cost is unknown.
	UnpricedCalls int `json:"unpriced_calls"`
	// CostCeilingBinding is true if costs are known, so that `max_cost_usd` can stop the run.
	CostCeilingBinding bool `json:"cost_ceiling_binding"`
	// Seconds is the working time. For a race, it is that of the longest rival.
	Seconds float64 `json:"seconds"`
}

// Landed says how the change reached the user's repository.
type Landed struct {
	// Tree is the id of the git tree that landed.
	Tree string `json:"tree"`
	// Commit is the new commit. It is absent after `--apply`.
	Commit string `json:"commit,omitempty"`
	// Branch is the branch that has the commit.
	Branch string `json:"branch,omitempty"`
	// Remote is the remote that the commit was pushed to.
	Remote string `json:"remote,omitempty"`
	// PullRequest is the address of the pull request.
	PullRequest string `json:"pull_request,omitempty"`
}

// Exit is the process's exit status for this report.
func (r *Report) Exit() int {
	switch {
	case r.OK:
		return 0
	case r.State == run.StatusWaiting && !r.Refused:
		return fault.ExitWaiting
	}
	return r.Code.Exit()
}

// Refuse makes r the report of a request that was refused.
func (r *Report) Refuse(why *fault.Error) {
	r.OK = false
	r.Refused = true
	r.Code = why.Code
	r.Message = why.Message
	r.Next = why.Next
	if why.Action != nil {
		r.action = *why.Action
	}
}

// A Team says where a team's run is recorded, and who has worked on it.
type Team struct {
	// ID is the id under which the team's remote and the workers know the run.
	ID string `json:"id"`
	// Workers are the names of the workers that have done a step.
	Workers []string `json:"workers"`
	// Stale is the reason why the workers may be further on than this report says.
	Stale string `json:"stale,omitempty"`
}

// A Wait is what keeps a run from working.
type Wait struct {
	// For is what the work waits for.
	For WaitKind `json:"for"`
	// Message is the same in words.
	Message string `json:"message"`
	Next    string `json:"-"` // what a person can do about it
}

// WaitKind names a Wait for scripts.
type WaitKind string

// The kinds of wait.
const (
	WaitPredecessor   WaitKind = "predecessor"
	WaitDecisions     WaitKind = "decisions"
	WaitPlace         WaitKind = "place"
	WaitConfiguration WaitKind = "configuration"
	WaitProcess       WaitKind = "process"
	// Only a team's work has these.
	WaitWorker WaitKind = "worker"
	WaitResume WaitKind = "resume"
)

// A Screenshot is the page as one scenario of a browser check left it.
type Screenshot struct {
	// Scenario is the name of the scenario.
	Scenario string `json:"scenario"`
	// Path is the path of the PNG file, which is encrypted in a sealed run.
	Path string `json:"path"`
	// SHA256 is the digest of that file.
	SHA256 string `json:"sha256"`
}

// Tree is the candidate, or the base's tree while there is no change.
func (r *Report) Tree() string {
	if r.Candidate == nil {
		return r.Base.Tree
	}
	return r.Candidate.Tree
}
