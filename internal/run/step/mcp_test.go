package step

import (
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/tools"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
)

func TestAServersToolNeverTakesAnothersName(t *testing.T) {
	offered := []tools.Tool{{Name: "run_checks"}}
	long := strings.Repeat("x", 80)
	for _, label := range []string{"run.checks", "a.b_c", "a_b.c", "a." + long + "1", "a." + long + "2", "é.ü"} {
		name := bridgeName(label, offered)
		for _, other := range offered {
			if other.Name == name || len(name) > maxBridgeName || notInToolName().MatchString(name) {
				t.Errorf("%s became %s", label, name)
			}
		}
		offered = append(offered, tools.Tool{Name: name})
	}
}

func TestArgumentsAreShownAsTheyAreSent(t *testing.T) {
	got, err := canonicalJSON([]byte(`{"id": 1, "id": 12345678901234567890, "t": "\u0061<é` + "\u202e\U000e0041" + `"}`))
	if want := `{"id":12345678901234567890,"t":"a<é\u202e\udb40\udc41"}`; got != want || err != nil {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
}

func TestATeamsRunCannotHaveServers(t *testing.T) {
	profile := agent.Profile{Name: "claude", Agent: config.Agent{Adapter: "claude", MCP: []string{"linear"}}}
	if _, err := MCPServers(nil, run.Terms{Team: "id"}, profile); !fault.Is(err, fault.UnsupportedCapability) {
		t.Errorf("got %v", err)
	}
	worker := New(Deps{Operator: WorkerOperator{}})
	if _, err := worker.connectServers(t.Context(), run.Terms{}, profile); !fault.Is(err, fault.UnsupportedCapability) {
		t.Errorf("a worker's own profile gave %v", err)
	}
}
