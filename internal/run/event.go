package run

import (
	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check/diagnose"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
)

// An Event is one fact in a run's journal. Stored events are a released
// format: a field may be added, but never renamed or given a new meaning.
type Event interface {
	// fold records the event in s. It must accept whatever a release has stored.
	fold(s *State)
}

// Started is every run's first event.
type Started struct {
	Run   string `json:"run"`
	Terms Terms  `json:"terms"`
	// Queued means that it waits for its turn.
	Queued bool `json:"queued,omitempty"`
}

// Began records the intent to perform a step, before any of it happens.
type Began struct {
	Step Step `json:"step"`
}

// Prepared means that the base is in the private store.
type Prepared struct {
	Excluded []string `json:"excluded,omitempty"`
	Warnings []string `json:"warnings,omitempty"` // what the private copies lack
	// Candidate is the user's own change, in a run of kind KindReview.
	Candidate *Candidate `json:"candidate,omitempty"`
}

// Checked is one run of the checks on one tree.
type Checked struct {
	Tree    string          `json:"tree"`
	Results []CheckResult   `json:"results"`
	Took    config.Duration `json:"took"`
	// Unfinished means that an interrupt or the run's time limit cut it short.
	Unfinished bool `json:"unfinished,omitempty"`
	// Mixed means one side's code with the other's tests, where red is no failure.
	Mixed bool `json:"mixed,omitempty"`
	// Cached means that an earlier run measured this baseline.
	Cached bool `json:"cached,omitempty"`
}

// A CheckResult is the outcome of the check at the same index of the terms.
type CheckResult struct {
	Command string          `json:"command"`
	Result  Result          `json:"result"`
	Exit    int             `json:"exit"`
	Took    config.Duration `json:"took"`
	Log     Log             `json:"log,omitzero"`
	Denied  []string        `json:"denied,omitempty"`
	// Setup means that the check did not run: the rest describes a set-up command that failed.
	Setup bool `json:"setup,omitempty"`
	// Unbuilt means that, in a mixed run, its output told of code that does not compile or import.
	Unbuilt bool `json:"unbuilt,omitempty"`
	// Withheld is what the sandbox kept from a check that failed on the base.
	Withheld []diagnose.Hint `json:"withheld,omitempty"`
	// Unrun says why a commit hook was skipped, and Rewrote that it changed files.
	Unrun   string `json:"unrun,omitempty"`
	Rewrote bool   `json:"rewrote,omitempty"`
	// Screenshots are a browser check's, one for each scenario.
	Screenshots []Screenshot `json:"screenshots,omitempty"`
}

// A Screenshot is a PNG of the page as a scenario left it.
type Screenshot struct {
	Scenario string `json:"scenario"`
	Log
}

// Result is how a check ended.
type Result string

// The results of a check.
const (
	Passed     Result = "passed"
	Failed     Result = "failed"
	TimedOut   Result = "timed_out"
	NotStarted Result = "not_started" // its command was not found or not executable
	Skipped    Result = "skipped"     // none of its paths changed
)

// Red reports whether the check stands in the candidate's way.
func (r Result) Red() bool { return r != Passed && r != Skipped }

// A Log is a file in the run's folder.
type Log struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// Called is the end of an agent call, however it ended. An implementer's is
// recorded before its edits are saved, so that a crash then costs no second call.
type Called struct {
	Outcome     agent.Outcome   `json:"outcome"`
	Interrupted bool            `json:"interrupted,omitempty"`
	Took        config.Duration `json:"took"`
	Transcript  Log             `json:"transcript,omitzero"`
	// Unusable says why an answer held no Plan or no Verdict.
	Plan     *agent.Plan    `json:"plan,omitempty"`
	Verdict  *agent.Verdict `json:"verdict,omitempty"`
	Unusable string         `json:"unusable,omitempty"`
	// Question is what the agent asked the person, and cannot go on without.
	Question string `json:"question,omitempty"`
}

// A Candidate is a saved tree and how it differs from the base.
type Candidate struct {
	Tree    string             `json:"tree"`
	Files   []workspace.Change `json:"files,omitempty"`
	Dropped []string           `json:"dropped,omitempty"`
	// Secrets lists the files that gain a known secret.
	Secrets []string `json:"secrets,omitempty"`
	// SecretSites says where those secrets lie, so that the run goes on knowing them.
	SecretSites []workspace.SecretSite `json:"secret_sites,omitempty"`

	Edits Edits `json:"edits,omitzero"`
	// Unreadable lists the changed files whose content no diff shows, and that are not plainly assets.
	Unreadable []string `json:"unreadable,omitempty"`
	// Asides is the work that was left outside the tree.
	Asides []workspace.Aside `json:"asides,omitempty"`
}

// Waited is the end of a pause after a vendor's limit.
type Waited struct{}

// Saved ends a step that edits, or a rescue. Candidate is nil when
// there was nothing to save.
type Saved struct {
	Candidate *Candidate `json:"candidate,omitempty"`
}

// Mirrored means that the user's checkout has the change up to this tree.
type Mirrored struct {
	Tree string `json:"tree"`
}

// Halted records where and why the run stopped working.
type Halted struct {
	Status Status       `json:"status"`
	Fault  *fault.Error `json:"fault,omitempty"`
}

// Resumed is a person's request to go on, with the budget and the profiles
// that apply from then on.
type Resumed struct {
	Budget config.Budget `json:"budget"`
	Agents []Agent       `json:"members"`
}

// Revised is a person's feedback on the candidate.
type Revised struct {
	Note string `json:"note"`
}

// Accepted is a person's acceptance of one tree.
type Accepted struct {
	Tree string `json:"tree"`
	// Waiver is the reason for accepting despite blockers or a red base.
	Waiver string `json:"waiver,omitempty"`
}

// Rejected ends a run without landing it.
type Rejected struct {
	Note string `json:"note,omitempty"`
	// LostTo is the rival that was chosen, if no one judged this run itself.
	LostTo string `json:"lost_to,omitempty"`
}

// Rebased is the accepted tree merged onto a branch that has moved.
type Rebased struct {
	From      string         `json:"from"` // the accepted tree
	Onto      workspace.Base `json:"onto"`
	Candidate Candidate      `json:"candidate"` // with conflict markers, if there are Conflicts
	Conflicts []string       `json:"conflicts,omitempty"`
	Results   []CheckResult  `json:"results,omitempty"`
}

// Landing records the intent to change the user's repository.
type Landing struct {
	Tree string `json:"tree"`
	// Commit is "" when the change is applied to the working files only.
	Commit string `json:"commit,omitempty"`
	Branch string `json:"branch,omitempty"`
	// From is the branch's tip before, or "" for a new branch. With no Commit it
	// is the tree whose difference from Tree is applied.
	From string `json:"from,omitempty"`
	// Message is the person's own, if they gave one.
	Message string `json:"message,omitempty"`
}

// Landed means that the last Landing is complete.
type Landed struct{}

// Abandoned means that the last Landing was refused and changed nothing.
type Abandoned struct{}

// Pushed means that the landed commit reached a remote.
type Pushed struct {
	Remote string `json:"remote"`
}

// PullRequestOpened means that a pull request is open for the landed commit.
type PullRequestOpened struct {
	URL string `json:"url"`
}

// Refused records a person's request that was turned down, with nothing changed.
type Refused struct {
	Request string       `json:"request"`
	Fault   *fault.Error `json:"fault"`
}
