// Package stats counts how agents have done, from the events of their runs.
package stats

import (
	"cmp"
	"math"

	"github.com/landrail/landrail/internal/agent"
)

// Report is how the agents have done. A released field keeps its name and meaning.
type Report struct {
	Schema string `json:"schema"`
	// Repository is "" when every repository is counted.
	Repository string     `json:"repository,omitempty"`
	Runs       int        `json:"runs"`
	Agents     []Agent    `json:"agents"`
	Total      CallTotals `json:"total"`
}

// Agent is the record of one agent with one model in one role.
type Agent struct {
	Role  agent.Role `json:"role"`
	Agent string     `json:"agent"`
	Model string     `json:"model"` // "" if it named none
	// Runs counts those in which it was called.
	Runs int `json:"runs"`
	CallTotals
	*Work // an implementer's
}

// CallTotals adds up calls.
type CallTotals struct {
	Calls       int     `json:"calls"`
	FailedCalls int     `json:"failed_calls"`
	Seconds     float64 `json:"seconds"`
	// CostUSD adds up what is known. It is null when nothing is.
	CostUSD *float64 `json:"cost_usd"`
	// UnpricedCalls are those whose cost is unknown, wholly or in part.
	UnpricedCalls int `json:"unpriced_calls"`
}

// Work is what came of an implementer's changes.
type Work struct {
	// FirstPass is of the first attempts that were judged.
	FirstPass Rate `json:"first_pass"`
	// Fixes counts the times that its work was sent back by checks or a reviewer, and Revisions by the person.
	Fixes     int `json:"fixes"`
	Revisions int `json:"revisions"`
	// Accepted is of the runs that a person accepted or rejected.
	Accepted Rate `json:"accepted"`
	// LostRaces are the runs that ended because a rival was accepted.
	LostRaces int `json:"lost_races"`
}

// A Rate is a count among others. Its Rate is null when there are none.
type Rate struct {
	Count int      `json:"count"`
	Of    int      `json:"of"`
	Rate  *float64 `json:"rate"`
}

func (r *Rate) add(counts bool) {
	r.Of++
	if counts {
		r.Count++
	}
	r.Rate = new(float64(r.Count) / float64(r.Of))
}

func (c *CallTotals) add(more CallTotals) {
	c.Calls = c.Calls + more.Calls
	c.FailedCalls = c.FailedCalls + more.FailedCalls
	c.UnpricedCalls = c.UnpricedCalls + more.UnpricedCalls
	c.Seconds += more.Seconds
	if more.CostUSD != nil {
		c.CostUSD = new(*more.CostUSD + *cmp.Or(c.CostUSD, new(0.0)))
	}
}

func (c *CallTotals) round() {
	c.Seconds = math.Round(c.Seconds*1e3) / 1e3
	if c.CostUSD != nil {
		c.CostUSD = new(math.Round(*c.CostUSD*1e6) / 1e6)
	}
}
