package config_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/config"
)

// A signed approval of a prompt task holds the digest of this JSON, and a vetting holds
// that of an Agent. A change to a tag or to the order of the fields would void them all.
// The expected texts are those of release 43efba1.
func TestTheJSONThatApprovalsHashStaysTheSame(t *testing.T) {
	agent := config.Agent{
		Adapter: "acp", Vendor: "v", Command: []string{"c"}, Args: []string{"a"}, Model: "m",
		Models: config.Models{Low: "l", Medium: "m", High: "h"},
		Tools:  []string{"t"}, Auth: "key", KeyEnv: "K", BaseURL: "u",
		Prices: &config.Prices{Input: 1, CachedInput: 0.5, Output: 2},
		Prompt: "stdin", Read: []string{"r"}, Env: []string{"E"}, Network: []string{"n"},
		ACP:      &config.ACP{API: "openai", Set: map[string]string{"S": "s"}},
		KeyVault: "k", LoginVault: true,
	}
	full := config.User{
		Agents: map[string]config.Agent{"full": agent, "bare": {}, "nested": {ACP: &config.ACP{}, Prices: &config.Prices{}}},
		Roles: config.Roles{
			Planner: []string{"p"}, Advisor: []string{"a"}, Implementer: []string{"i"}, Reviewer: []string{"r"},
		},
		Budget: config.Budget{
			MaxCalls: 1, MaxFixes: 2, MaxCostUSD: 3.5,
			MaxTime: config.Duration(time.Hour), CallTimeout: config.Duration(90 * time.Second),
		},
		Failover: config.Failover{OnQuotaExhausted: "wait", OnVendorFailure: "stop"},
		Posture:  config.Posture{Permissions: "full", Approval: "ask"},
		Sandbox:  "native",
	}
	const fullJSON = `{"agents":{"bare":{},"full":{"adapter":"acp","vendor":"v","command":["c"],"args":["a"],` +
		`"model":"m","models":{"low":"l","medium":"m","high":"h"},"tools":["t"],"auth":"key","key_env":"K",` +
		`"base_url":"u","prices":{"input":1,"cached_input":0.5,"output":2},"prompt":"stdin","read":["r"],` +
		`"env":["E"],"network":["n"],"acp":{"api":"openai","set":{"S":"s"}},"key_vault":"k","login_vault":true},` +
		`"nested":{"prices":{"input":0,"cached_input":0,"output":0},"acp":{}}},` +
		`"roles":{"planner":["p"],"advisor":["a"],"implementer":["i"],"reviewer":["r"]},` +
		`"budget":{"max_calls":1,"max_fixes":2,"max_cost_usd":3.5,"max_time":"1h0m0s","call_timeout":"1m30s"},` +
		`"failover":{"on_quota_exhausted":"wait","on_vendor_failure":"stop"},` +
		`"posture":{"permissions":"full","approval":"ask"},"sandbox":"native"}`

	for want, user := range map[string]config.User{fullJSON: full, `{}`: {}} {
		if got, err := json.Marshal(user); err != nil || string(got) != want {
			t.Errorf("got  %s (error: %v)\nwant %s", got, err, want)
		}
	}
}
