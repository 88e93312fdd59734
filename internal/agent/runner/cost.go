package runner

import (
	"fmt"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

// What a write to the vendor's cache costs, as a multiple of the input price.
const cacheWriteRate, longCacheWriteRate = 1.25, 2

// Priced reports whether a call that payer pays for has a known cost and stops
// at its ceiling: because the broker counts it, or by the CLI's own flag.
func Priced(p agent.Profile, payer agent.Payer) bool {
	cli, err := adapterFor(p)
	return err == nil && cli.Vendor() != nil &&
		(p.BrokerPrices(payer) || cli.Capabilities().Usage == adapter.TokensAndCost && cli.Vendor().KeepsCeiling)
}

// newMeter returns the call's meter. Where that cannot keep the ceiling, the
// request asks the CLI to.
func (s *session) newMeter(request *adapter.Request, payer agent.Payer, c Call, reached func()) *egress.Meter {
	if c.Ceiling <= 0 || !s.profile.BrokerPrices(payer) {
		request.Ceiling = c.Ceiling
		return egress.NewMeter(nil)
	}
	return egress.NewMeter(&egress.Limit{
		Dollars: c.Ceiling, Reached: reached, Pool: c.Pool,
		Cost: func(tokens egress.Tokens) float64 { return cost(tokens, s.profile.Prices) },
	})
}

func overCeiling(ceiling float64) *agent.Failure {
	return &agent.Failure{
		Class:   agent.Budget,
		Message: fmt.Sprintf("the call used up the $%.4g that was left under the dollar ceiling", ceiling),
	}
}

// spent weighs what the CLI said of its usage against what the broker counted.
func spent(said agent.Usage, counted egress.Reading, prices *config.Prices) agent.Usage {
	if counted.Tokens == (egress.Tokens{}) && (counted.Requests == 0 || counted.Unreported > 0) {
		return priced(said, prices)
	}
	usage := agent.Usage{
		Input:   counted.Input + counted.CacheWrite + counted.LongCacheWrite,
		Cached:  counted.CacheRead,
		Output:  counted.Output,
		CostUSD: priced(said, nil).CostUSD,
	}
	if prices != nil {
		usage.CostUSD, usage.Partial = new(cost(counted.Tokens, prices)), counted.Unreported > 0
	}
	return usage
}

// priced fills in a cost that the CLI did not report. With no tokens counted
// the cost is unknown, not zero.
func priced(usage agent.Usage, prices *config.Prices) agent.Usage {
	// The numbers are the agent's word, and must not give budget back.
	usage.Input, usage.Cached, usage.Output = max(usage.Input, 0), max(usage.Cached, 0), max(usage.Output, 0)
	if usage.CostUSD != nil && *usage.CostUSD < 0 {
		usage.CostUSD = nil
	}
	if usage.CostUSD == nil && prices != nil && usage != (agent.Usage{}) {
		usage.CostUSD = new(
			cost(egress.Tokens{Input: usage.Input, CacheRead: usage.Cached, Output: usage.Output}, prices),
		)
	}
	return usage
}

func cost(t egress.Tokens, prices *config.Prices) float64 {
	input := float64(t.Input) + cacheWriteRate*float64(t.CacheWrite) + longCacheWriteRate*float64(t.LongCacheWrite)
	return (input*prices.Input + float64(t.CacheRead)*prices.CachedInput + float64(t.Output)*prices.Output) / 1e6
}
