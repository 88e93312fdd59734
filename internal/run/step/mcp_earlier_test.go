package step

import (
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/run"
)

func TestEarlierActionsListOnlyWhatMayHaveActed(t *testing.T) {
	harmless := []run.MCPCall{{Tool: "search", Decision: run.MCPReadOnly}, {Tool: "drop", Decision: run.MCPDenied}}
	if text := describeEarlierActions(harmless); text != "" {
		t.Errorf("calls that did not act are listed: %s", text)
	}
	acted := []run.MCPCall{{Server: "tracker", Tool: "create", Arguments: `{"n":1}`, Decision: run.MCPListed}}
	text := describeEarlierActions(slices.Concat(harmless, acted))
	if !strings.HasSuffix(text, "\n\n"+`- "tracker.create" (no answer, so it may have acted) {"n":1}`+"\n") {
		t.Errorf("got %s", text)
	}
	text = describeEarlierActions(slices.Repeat(acted, maxEarlierActions+2))
	if strings.Count(text, "tracker.create") != maxEarlierActions || !strings.Contains(text, "- 2 earlier calls") {
		t.Errorf("got %s", text)
	}
}
