package sandbox_test

import (
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/sandbox"
)

func TestSelectRefusesWhatIsNotBuilt(t *testing.T) {
	for _, name := range []string{"seatbelt", "natve"} {
		if _, err := sandbox.Select(name, nil); !fault.Is(err, fault.SandboxUnavailable) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
