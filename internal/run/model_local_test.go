package run

import (
	"testing"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
)

func TestAnotherModelOnAFreeServerIsFreeToo(t *testing.T) {
	for _, c := range []struct {
		provider string
		prices   config.Prices
		kept     bool
	}{{"ollama", config.Prices{}, true}, {"ollama", config.Prices{Input: 1}, false}, {"", config.Prices{}, false}} {
		profile := agent.Profile{Agent: config.Agent{Provider: c.provider, Model: "qwen3", Prices: &c.prices}}
		if got := (ModelChoice{Name: "llama3"}).Apply(profile).Prices; (got != nil) != c.kept {
			t.Errorf("%+v: the prices are %v", c, got)
		}
	}
}
