package runner

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

func TestTheBrokersCountOutranksTheCLI(t *testing.T) {
	const m = 1_000_000
	prices, said := &config.Prices{Input: 4, CachedInput: 1, Output: 10}, agent.Usage{Input: 1, CostUSD: new(0.5)}
	tokens := egress.Tokens{Input: m, CacheRead: m, CacheWrite: m, LongCacheWrite: m, Output: m}
	for name, c := range map[string]struct {
		said    agent.Usage
		counted egress.Reading
		prices  *config.Prices
		want    agent.Usage
	}{
		"priced":       {said, egress.Reading{Tokens: tokens, Requests: 1}, prices, agent.Usage{Input: 3 * m, Cached: m, Output: m, CostUSD: new(28.0)}},
		"in part":      {said, egress.Reading{Tokens: tokens, Requests: 2, Unreported: 1}, prices, agent.Usage{Input: 3 * m, Cached: m, Output: m, CostUSD: new(28.0), Partial: true}},
		"no prices":    {said, egress.Reading{Tokens: tokens, Requests: 1}, nil, agent.Usage{Input: 3 * m, Cached: m, Output: m, CostUSD: new(0.5)}},
		"not brokered": {said, egress.Reading{}, prices, said},
		"all refused":  {agent.Usage{}, egress.Reading{Requests: 2}, prices, agent.Usage{CostUSD: new(0.0)}},
		"never told":   {agent.Usage{}, egress.Reading{Requests: 1, Unreported: 1}, prices, agent.Usage{}},
	} {
		if diff := cmp.Diff(c.want, spent(c.said, c.counted, c.prices)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
