package report

import (
	"math"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

// Race is a run's place in its race.
type Race struct {
	// Rank is this run's place in the race, counted from 1.
	Rank int `json:"rank"`
	// Why is the reason for that place.
	Why string `json:"why"`
	// Rivals are all the runs of the race, this one included, best first.
	Rivals []Rival `json:"rivals"`
	// MaxCalls is the limit on calls for the whole race.
	MaxCalls int `json:"max_calls"`
	// MaxCostUSD is the limit on cost for the whole race.
	MaxCostUSD float64 `json:"max_cost_usd"`
	// Spend is what the whole race has used.
	Spend Spend `json:"spend"`
}

// Rival is one run of a race.
type Rival struct {
	// ID is the run's number.
	ID string `json:"id"`
	// Agent is the run's implementer.
	Agent string `json:"agent"`
	// State is where the run stands.
	State run.Status `json:"state"`
	// Assurance is how much the checks prove about the run's candidate.
	Assurance run.Assurance `json:"assurance,omitempty"`
	// Code is the run's error code, if it has one.
	Code fault.Code `json:"code,omitempty"`
	// Why is the reason for the run's place.
	Why string `json:"why"`
}

// NextRival is the id of the run that ranks after this one, and after the last, of the first.
func (r *Race) NextRival() string { return r.Rivals[r.Rank%len(r.Rivals)].ID }

// RaceOf is a run's place among its rivals.
func RaceOf(rivals run.Rivals, run string) *Race {
	race := &Race{Spend: Spend{CostCeilingBinding: true}}
	race.MaxCalls, race.MaxCostUSD = rivals.Budget()
	var cost float64
	for i, ranked := range rivals.Ranked() {
		rival := Rival{
			ID:    ranked.Run,
			Agent: (*ranked.Terms.Roles.For(agent.Implementer))[0],
			State: ranked.Status,
			Why:   ranked.Why,
		}
		rival.Assurance, _ = ranked.Assurance()
		if ranked.Fault != nil {
			rival.Code = ranked.Fault.Code
		}
		race.Rivals = append(race.Rivals, rival)
		if ranked.Run == run {
			race.Rank, race.Why = i+1, ranked.Why
		}
		own := spendOf(ranked.State)
		race.Spend.Calls += own.Calls
		race.Spend.UnpricedCalls += own.UnpricedCalls
		race.Spend.Seconds = max(race.Spend.Seconds, own.Seconds)
		race.Spend.CostCeilingBinding = race.Spend.CostCeilingBinding && own.CostCeilingBinding
		cost += ranked.Spend.CostUSD
	}
	if spend := &race.Spend; spend.Calls == 0 || spend.UnpricedCalls < spend.Calls || cost > 0 {
		spend.CostUSD = new(math.Round(cost*1e6) / 1e6)
	}
	return race
}
