package run

import (
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/projects"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
)

// Terms are all that a run is judged by and may use. They are frozen when it starts.
type Terms struct {
	Kind Kind      `json:"kind"`
	Goal string    `json:"goal"`
	Root string    `json:"root"`
	Base repo.Base `json:"base"`
	// Uncounted means that Base.Uncommitted says nothing. A Counted event has the number, unless the run was cut short.
	Uncounted bool `json:"uncounted,omitempty"`
	// Head is the user's own commit, in a run of kind KindReview.
	Head repo.Base `json:"head,omitzero"`
	View repo.View `json:"view"`
	// After is the run that must land first. Base is then replaced when this one starts.
	After string `json:"after,omitempty"`
	// On is the run below this one in a stack. It must land first, and this run starts from its candidate.
	On string `json:"on,omitempty"`
	// Stack makes each step of the plan a run of its own. Part is set in the runs of the steps after the first.
	Stack bool  `json:"stack,omitempty"`
	Part  *Part `json:"part,omitempty"`
	// FollowUp is set if the run answers the feedback on a pull request.
	FollowUp *FollowUp `json:"follow_up,omitempty"`
	// Issue is the issue that the goal came from.
	Issue Issue `json:"issue,omitzero"`
	// Caller is the program that started the run through a protocol such as MCP. It is empty for a person.
	Caller string `json:"caller,omitempty"`
	// Team is the run's global id, if a team's workers do its steps.
	Team string `json:"team,omitempty"`
	// Race lists the rivals that attempt this goal, including this run. Budget is then this run's share.
	Race []string `json:"race,omitempty"`

	Setup    []string       `json:"setup,omitempty"`
	Checks   []config.Check `json:"checks"`
	Detected bool           `json:"detected,omitempty"` // The checks were detected, and not configured.
	Scope    []string       `json:"scope,omitempty"`
	Tests    []string       `json:"tests"` // Patterns for the test files. Nil means the defaults.
	Access   Access         `json:"access,omitzero"`
	// Allowed is what the person has let the checks have. Each baseline sets it, so a run starts with none.
	Allowed []check.Need `json:"allowed,omitempty"`

	// Measured means that the run measures how much its change is proved. Older runs take none of those steps.
	Measured bool `json:"measured,omitempty"`
	// Mutants says how the changed lines are broken, in a run that is measured.
	Mutants config.Mutants `json:"mutants,omitzero"`

	// Commit says how the commit message is made.
	Commit CommitTerms `json:"commit,omitzero"`

	// Projects are those that the detected checks belong to.
	Projects projects.Layout `json:"projects,omitempty"`

	Named    Named           `json:"named,omitzero"`
	Roles    Roles           `json:"cast"`
	Budget   config.Budget   `json:"budget"`
	Effort   Effort          `json:"effort"`
	Failover config.Failover `json:"failover"`
	Posture  config.Posture  `json:"posture"`
	// Panel adds reviewers to the one that every run has.
	Panel Panel `json:"panel,omitzero"`
	// Examine has another vendor write tests that the implementer never sees.
	Examine bool `json:"examine,omitempty"`
	// InPlace copies each of the implementer's results into the user's checkout.
	InPlace bool `json:"in_place,omitempty"`
	// SettingsDigest is the digest of landrail's settings files in the repository. It is
	// set if the run writes, or could write, the user's checkout.
	SettingsDigest string `json:"contract,omitempty"`
	// ApprovePlan makes the run wait for a person once it has a plan.
	ApprovePlan bool   `json:"approve_plan,omitempty"`
	Sandbox     string `json:"sandbox"`
	// Sealed keeps the run's prompts, transcripts and logs encrypted to the vault.
	Sealed bool `json:"sealed,omitempty"`
	// Model is the implementer's model, if the person named one.
	Model ModelChoice `json:"model,omitzero"`
	// Attachments are the person's files for the agents to read. A revision can add more.
	Attachments []Attachment `json:"attachments,omitempty"`
	// WebAccess lists the hosts that every agent may read documentation from.
	WebAccess []string `json:"web_access,omitempty"`
	// Pack is nil for a run with none.
	Pack *Pack `json:"pack,omitempty"`
	// Memories are the facts that were approved when the run started.
	Memories Memories `json:"memories,omitzero"`
	// Prompts holds the templates that the user overrode, by name.
	Prompts map[string]string `json:"prompts,omitempty"`
}

// Memories are approved facts about the repository.
type Memories struct {
	// Repository has the facts that every role is told.
	Repository []string `json:"repository,omitempty"`
	// Named has the facts that only the named agent is told.
	Named []string `json:"named,omitempty"`
}

// A Pack is the frozen pack that a run uses.
type Pack struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Granted is the most that its tools may do in this run.
	Granted []string `json:"granted,omitempty"`
}

// Kind is what a run is for. Only a change can be accepted.
type Kind string

// The storedEvents of run.
const (
	KindChange   Kind = "change"
	KindQuestion Kind = "question"
	KindReview   Kind = "review"
)
