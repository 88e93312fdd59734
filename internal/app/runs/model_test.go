package runs

import (
	"testing"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
)

func TestNamedModelHasOnlyItsOwnPrices(t *testing.T) {
	profile := agent.Profile{Name: "codex", Agent: config.Agent{
		Adapter: "codex", Model: "small", Prices: &config.Prices{Input: 1, Output: 2},
	}}
	for model, priced := range map[string]bool{"": true, "small": true, "large": false} {
		draft := Draft{Terms: run.Terms{
			Kind:  run.KindChange,
			Named: run.Named{Name: "fixer", Agent: "codex", Model: model},
			Roles: run.Roles{
				Implementers: []string{"codex"},
				Agents:       []run.Agent{{Profile: profile, Payer: agent.PayerKey, Priced: true}},
			},
		}}
		if err := draft.takeModel(""); err != nil {
			t.Fatal(err)
		}
		prices := draft.Terms.AsCalled(profile, agent.Implementer).Prices
		if (prices != nil) != priced || draft.State().CeilingBinds() != priced || (len(draft.Notices) == 0) != priced {
			t.Errorf("model %q: prices %v, named %+v, notices %q", model, prices, draft.Terms.Named, draft.Notices)
		}
		if draft.Terms.AsCalled(profile, agent.Reviewer).Prices == nil {
			t.Errorf("model %q: another role lost its prices", model)
		}
	}
}
