// Package agent holds the data that describes a coding agent and its calls, in
// the same terms for every vendor. The JSON tags are a stored format. It starts
// nothing: package runner makes the calls.
package agent

// A Role is the part that an agent plays in one call.
type Role string

// The roles. What each may write is decided by the caller's mounts.
const (
	Probe       Role = "probe"
	Planner     Role = "planner"
	Advisor     Role = "advisor"
	Implementer Role = "implementer"
	Reviewer    Role = "reviewer"
)

// Roles lists the roles of a run, in the order in which they act.
func Roles() []Role { return []Role{Planner, Advisor, Implementer, Reviewer} }

// A Payer says which account a profile's calls are billed to.
type Payer string

// The payers.
const (
	PayerKey   Payer = "API key"
	PayerLogin Payer = "login"
	PayerOwn   Payer = "own" // the program brings its own credentials

	PayerSubscription Payer = "subscription token"

	PayerBedrock Payer = "Bedrock"
	PayerVertex  Payer = "Vertex AI"
	PayerAzure   Payer = "Azure"
	PayerLocal   Payer = "local model"
)

// Metered reports whether each request that p pays for may be billed.
func (p Payer) Metered() bool { return p.Brokered() && p != PayerSubscription }

// Brokered reports whether the requests that p pays for go through the broker.
func (p Payer) Brokered() bool { return p != "" && p != PayerLogin && p != PayerOwn }
