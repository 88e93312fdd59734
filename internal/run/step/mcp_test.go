package step

import (
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/agent/tools"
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
