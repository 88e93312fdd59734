// Package run decides what a run does. It performs no I/O and reads no clock:
// a run's State is the fold of its events, Next says what to do in a state, and
// Admit says which events a state allows.
package run

import (
	"slices"

	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
)

// Terms are all that a run is judged by and may use, frozen when it starts.
type Terms struct {
	Kind Kind           `json:"kind"`
	Goal string         `json:"goal"`
	Root string         `json:"root"`
	Base workspace.Base `json:"base"`
	// Head is the user's own commit, in a run of kind KindReview.
	Head workspace.Base `json:"head,omitzero"`
	View workspace.View `json:"view"`
	// After is the run that must land first. Base is then replaced when this one starts.
	After string `json:"after,omitempty"`
	// Caller is the program that started the run through a door. "" is the person.
	Caller string `json:"caller,omitempty"`
	// Team is the run's global id, if a team's workers do its steps.
	Team string `json:"team,omitempty"`
	// Race lists the runs that try this goal against each other, this one too. Budget is then its share.
	Race []string `json:"race,omitempty"`

	Setup    []string       `json:"setup,omitempty"`
	Checks   []config.Check `json:"checks"`
	Detected bool           `json:"detected,omitempty"` // no one named the checks
	Scope    []string       `json:"scope,omitempty"`
	Tests    []string       `json:"tests"` // patterns; nil means the defaults
	Access   Access         `json:"access,omitzero"`

	Named    Named           `json:"named,omitzero"`
	Roles    Roles           `json:"cast"`
	Budget   config.Budget   `json:"budget"`
	Effort   Effort          `json:"effort"`
	Failover config.Failover `json:"failover"`
	Posture  config.Posture  `json:"posture"`
	// InPlace copies each of the implementer's results into the user's checkout.
	InPlace bool `json:"in_place,omitempty"`
	// Contract is the digest of the repository's terms on disk. It is set where
	// the run writes, or could write, the user's checkout.
	Contract string `json:"contract,omitempty"`
	// ApprovePlan makes the run wait for a person once it has a plan.
	ApprovePlan bool   `json:"approve_plan,omitempty"`
	Sandbox     string `json:"sandbox"`
	// Sealed keeps the run's prompts, transcripts and logs encrypted to the vault.
	Sealed bool `json:"sealed,omitempty"`
	// Pack is nil for a run with none.
	Pack *Pack `json:"pack,omitempty"`
	// Memories are the facts that were approved when the run started.
	Memories Memories `json:"memories,omitzero"`
	// Prompts holds the templates that the user overrode, by name.
	Prompts map[string]string `json:"prompts,omitempty"`
}

// Memories are facts about the repository: for every role, and for the named agent alone.
type Memories struct {
	Repository []string `json:"repository,omitempty"`
	Named      []string `json:"named,omitempty"`
}

// Kind is what a run is for. Only a change can be accepted.
type Kind string

// The kinds of run.
const (
	KindChange   Kind = "change"
	KindQuestion Kind = "question"
	KindReview   Kind = "review"
)

// Access is what a trusted repository configuration adds to the sandbox.
type Access struct {
	Network  config.Network `json:"network,omitzero"`
	Services []string       `json:"services,omitempty"`
	Env      []string       `json:"env,omitempty"`
	Read     []string       `json:"read,omitempty"`
}

// For adds what checks ask for themselves.
func (a Access) For(checks ...config.Check) Access {
	for _, check := range checks {
		a.Services, a.Env, a.Read = union(
			a.Services,
			check.Services...), slices.Concat(
			a.Env,
			check.Env,
		), slices.Concat(
			a.Read,
			check.Read,
		)
	}
	return a
}
