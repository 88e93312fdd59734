package report

import (
	"math"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

// Race is a run's place in its race.
type Race struct {
	// Rank is this run's, from 1.
	Rank int    `json:"rank"`
	Why  string `json:"why"`
	// Rivals are all the race's runs, this one too, best first.
	Rivals []Rival `json:"rivals"`
	// The budget and the spend are those of the whole race.
	MaxCalls   int     `json:"max_calls"`
	MaxCostUSD float64 `json:"max_cost_usd"`
	Spend      Spend   `json:"spend"`
}

// Rival is one run of a race.
type Rival struct {
	ID    string     `json:"id"`
	Agent string     `json:"agent"`
	State run.Status `json:"state"`
	Code  fault.Code `json:"code,omitempty"`
	Why   string     `json:"why"`
}

// NextRival is the id of the run that ranks after this one, and after the last, of the first.
func (r *Race) NextRival() string { return r.Rivals[r.Rank%len(r.Rivals)].ID }

// RaceOf is a run's place among its rivals.
func RaceOf(field run.Rivals, run string) *Race {
	race := &Race{Spend: Spend{CostCeilingBinding: true}}
	race.MaxCalls, race.MaxCostUSD = field.Budget()
	var cost float64
	for i, place := range field.Ranked() {
		rival := Rival{
			ID:    place.Run,
			Agent: (*place.Terms.Roles.For(agent.Implementer))[0],
			State: place.Status,
			Why:   place.Why,
		}
		if place.Fault != nil {
			rival.Code = place.Fault.Code
		}
		race.Rivals = append(race.Rivals, rival)
		if place.Run == run {
			race.Rank, race.Why = i+1, place.Why
		}
		own := spendOf(place.State)
		race.Spend.Calls += own.Calls
		race.Spend.UnpricedCalls += own.UnpricedCalls
		race.Spend.Seconds = max(race.Spend.Seconds, own.Seconds)
		race.Spend.CostCeilingBinding = race.Spend.CostCeilingBinding && own.CostCeilingBinding
		cost += place.Spend.CostUSD
	}
	if spend := &race.Spend; spend.Calls == 0 || spend.UnpricedCalls < spend.Calls || cost > 0 {
		spend.CostUSD = new(math.Round(cost*1e6) / 1e6)
	}
	return race
}
