// Package stats counts how agents have done, from the events of their runs.
package stats

import (
	"cmp"
	"math"

	"github.com/landrail/landrail/internal/agent"
)

// Report is how the agents have done. A released field keeps its name and meaning.
type Report struct {
	// Schema is `landrail.stats/v1`.
	Schema string `json:"schema"`
	// Repository is the repository that was counted. It is absent when all of them were.
	Repository string `json:"repository,omitempty"`
	// Runs is the number of runs that were counted.
	Runs int `json:"runs"`
	// Agents are the figures for each role, agent and model.
	Agents []Agent `json:"agents"`
	// Total is the sum over all of them.
	Total CallTotals `json:"total"`
}

// Agent is the record of one agent with one model in one role.
type Agent struct {
	// Role is the role that the agent had.
	Role agent.Role `json:"role"`
	// Agent is the agent's name.
	Agent string `json:"agent"`
	// Model is the model, or empty if none was named.
	Model string `json:"model"`
	// Runs is the number of runs in which the agent was called.
	Runs int `json:"runs"`
	CallTotals
	*Work // an implementer's
}

// CallTotals adds up calls.
type CallTotals struct {
	// Calls is the number of calls.
	Calls int `json:"calls"`
	// FailedCalls is the number of calls that failed or gave no usable answer.
	FailedCalls int `json:"failed_calls"`
	// Seconds is the time spent in the calls.
	Seconds float64 `json:"seconds"`
	// CostUSD is the known cost in dollars, or null if none is known.
	CostUSD *float64 `json:"cost_usd"`
	// UnpricedCalls is the number of calls whose cost is wholly or partly unknown.
	UnpricedCalls int `json:"unpriced_calls"`
}

// Work is what came of an implementer's changes.
type Work struct {
	// FirstPass is the share of an implementer's judged first attempts that became ready with no fix.
	FirstPass Rate `json:"first_pass"`
	// Fixes is the number of times that a check or a reviewer sent an implementer's work back.
	Fixes int `json:"fixes"`
	// Revisions is the number of times that you sent an implementer's work back.
	Revisions int `json:"revisions"`
	// Accepted is the share of an implementer's accepted or rejected runs that you accepted.
	Accepted Rate `json:"accepted"`
	// LostRaces is the number of an implementer's runs that ended because you accepted a rival.
	LostRaces int `json:"lost_races"`
}

// A Rate is a count among others. Its Rate is null when there are none.
type Rate struct {
	// Count is the number of cases that count.
	Count int `json:"count"`
	// Of is the number of all cases.
	Of int `json:"of"`
	// Rate is `count` divided by `of`, or null if `of` is 0.
	Rate *float64 `json:"rate"`
}

func (r *Rate) add(counts bool) {
	r.Of++
	if counts {
		r.Count++
	}
	r.Rate = new(float64(r.Count) / float64(r.Of))
}

func (c *CallTotals) add(more CallTotals) {
	c.Calls += more.Calls
	c.FailedCalls += more.FailedCalls
	c.UnpricedCalls += more.UnpricedCalls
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
