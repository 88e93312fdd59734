// Package report shows a run's state and history: as the JSON that scripts
// read, and in the words that every front end uses.
package report

import (
	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check/diagnose"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// A Report is a run as scripts see it. A released field keeps its name and meaning.
type Report struct {
	OK      bool         `json:"ok"`
	Schema  string       `json:"schema"`
	ID      string       `json:"id,omitempty"`
	Kind    run.Kind     `json:"kind"`
	State   run.Status   `json:"state,omitempty"`
	DryRun  bool         `json:"dry_run,omitempty"`
	Code    fault.Code   `json:"code,omitempty"`
	Message string       `json:"message,omitempty"`
	Next    string       `json:"next,omitempty"`
	Choices []run.Choice `json:"choices,omitempty"` // for decide
	// Questions wait for an answer while the run is at work.
	Questions []journal.Question `json:"questions,omitempty"`
	// Waits is set for a queued run that cannot start yet.
	Waits *Wait  `json:"waits,omitempty"`
	After string `json:"after,omitempty"`

	// Team is set for a run whose steps a team's workers do.
	Team *Team `json:"team,omitempty"`
	// Race is set for a run that has rivals.
	Race *Race `json:"race,omitempty"`

	Goal       string         `json:"goal"`
	Named      string         `json:"named_agent,omitempty"`
	Repository string         `json:"repository"`
	Sandbox    string         `json:"sandbox"`
	InPlace    bool           `json:"in_place,omitempty"`
	Base       Base           `json:"base"`
	Agents     []Agent        `json:"agents"`
	Switches   []run.Switched `json:"switches,omitempty"`
	Effort     run.Effort     `json:"effort"`
	Posture    config.Posture `json:"posture"`
	Forecast   *Forecast      `json:"forecast,omitempty"` // in a dry run
	Plan       *Plan          `json:"plan,omitempty"`
	Answer     string         `json:"answer,omitempty"` // to a question
	Budget     config.Budget  `json:"budget"`
	Step       run.StepKind   `json:"step,omitempty"` // while it runs
	Candidate  *Tree          `json:"candidate"`
	// Candidates are all the trees that the run can go back to, oldest first.
	Candidates []Version `json:"candidates,omitempty"`
	Summary    string    `json:"summary,omitempty"` // the implementer's own
	Checks     []Check   `json:"checks"`
	Tests      string    `json:"tests,omitempty"` // what the mixed runs showed, if they raised no flag
	Review     *Review   `json:"review"`
	// EarlierFindings are no longer reported: blockers that were mended, and notes.
	EarlierFindings []run.Tracked `json:"earlier_findings,omitempty"`
	Flags           []run.Flag    `json:"flags"`
	Warnings        []string      `json:"warnings,omitempty"` // about the private copies and the agents' calls
	Notices         []string      `json:"notices,omitempty"`  // about this request
	Spend           Spend         `json:"spend"`
	Accepted        *run.Accepted `json:"accepted,omitempty"`
	Rejection       string        `json:"rejection,omitempty"` // the person's note
	Landed          *Landed       `json:"landed,omitempty"`

	// Refused means that the code is the request's, and not the run's own.
	Refused bool `json:"-"`
	// Waivable means that only a waiver stands between the candidate and its acceptance.
	Waivable bool `json:"-"`
}

// Base is where a run started.
type Base struct {
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
	Branch string `json:"branch"`
	// Dirty means that Tree has files which are in no commit.
	Dirty bool `json:"dirty,omitempty"`
}

// Agent says who has a role and who pays.
type Agent struct {
	Role    agent.Role   `json:"role"`
	Name    string       `json:"name"`
	Vendor  string       `json:"vendor"`
	Payer   agent.Payer  `json:"payer"`
	Address string       `json:"address,omitempty"` // if not the vendor's own
	Model   string       `json:"model,omitempty"`
	Effort  agent.Effort `json:"effort"`
	Command []string     `json:"command,omitempty"` // in a dry run
}

// A Forecast is the budget's arithmetic.
type Forecast struct {
	LeastCalls int `json:"least_calls"`
	// MostCalls is with every fix used, and no call repeated.
	MostCalls int `json:"most_calls"`
}

// Plan is a plan and the advice on it.
type Plan struct {
	agent.Plan
	Agent    string  `json:"agent"`
	Edited   bool    `json:"edited"`
	Approved bool    `json:"approved"`
	Advice   *Review `json:"advice"`
}

// Tree is a candidate.
type Tree struct {
	Tree  string             `json:"tree"`
	Files []workspace.Change `json:"files"`
}

// A Version is a tree that the run has had as its candidate, or that holds work which was set aside.
type Version struct {
	Tree    string `json:"tree"`
	Current bool   `json:"current"`
	// Agent made it. It is absent for the person's own edit.
	Agent string `json:"agent,omitempty"`
	// Note is the last revision that the person had asked for by then.
	Note  string              `json:"note,omitempty"`
	Aside workspace.AsideKind `json:"aside,omitempty"`
	// Description says in words how large it is, or where the work was left.
	Description string `json:"description"`
}

// Check is one check on the candidate and on the base.
type Check struct {
	Name       string     `json:"name,omitempty"`
	Command    string     `json:"command"`
	Result     run.Result `json:"result"`
	Base       run.Result `json:"base"`
	BaseCached bool       `json:"base_cached,omitempty"` // an earlier run measured Base
	Output     string     `json:"output,omitempty"`      // an excerpt, when it stands in the way
	// Withheld is what the sandbox kept from it, with the settings that would provide that.
	Withheld []diagnose.Hint `json:"withheld,omitempty"`
	// Screenshots are a browser check's, of the candidate.
	Screenshots []Screenshot `json:"screenshots,omitempty"`
}

// notRun is the result of a check that has not run on that tree yet.
const notRun run.Result = "not_run"

// Review is the verdict on the candidate.
type Review struct {
	Agent       string          `json:"agent"`
	Verdict     string          `json:"verdict"`
	Independent bool            `json:"independent"`
	Summary     string          `json:"summary"`
	Findings    []agent.Finding `json:"findings"`
}

// Spend is what a run has used.
type Spend struct {
	Calls int `json:"calls"`
	// CostUSD adds up the priced calls. It is null when no call was priced.
	CostUSD            *float64 `json:"cost_usd"`
	UnpricedCalls      int      `json:"unpriced_calls"`
	CostCeilingBinding bool     `json:"cost_ceiling_binding"`
	Seconds            float64  `json:"seconds"`
}

// Landed says how the change reached the user's repository.
type Landed struct {
	Tree        string `json:"tree"`
	Commit      string `json:"commit,omitempty"` // absent after --apply
	Branch      string `json:"branch,omitempty"`
	Remote      string `json:"remote,omitempty"`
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
}

// A Team says where a team's run is recorded, and who has worked on it.
type Team struct {
	ID      string   `json:"id"`
	Workers []string `json:"workers"`
	// Stale says why the workers may be further on than this report.
	Stale string `json:"stale,omitempty"`
}

// A Wait is what keeps a run in the queue.
type Wait struct {
	For     WaitKind `json:"for"`
	Message string   `json:"message"`
	Next    string   `json:"-"` // what a person can do about it
}

// WaitKind names a Wait for scripts.
type WaitKind string

// The kinds of wait.
const (
	WaitPredecessor   WaitKind = "predecessor"
	WaitDecisions     WaitKind = "decisions"
	WaitPlace         WaitKind = "place"
	WaitConfiguration WaitKind = "configuration"
	// Only a team's work has these.
	WaitWorker WaitKind = "worker"
	WaitResume WaitKind = "resume"
)

// A Screenshot is the page as one scenario of a browser check left it.
type Screenshot struct {
	Scenario string `json:"scenario"`
	Path     string `json:"path"`   // a PNG, encrypted in a sealed run
	SHA256   string `json:"sha256"` // of that file
}

// Tree is the candidate, or the base's tree while there is no change.
func (r *Report) Tree() string {
	if r.Candidate == nil {
		return r.Base.Tree
	}
	return r.Candidate.Tree
}
