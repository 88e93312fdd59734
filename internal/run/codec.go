package run

import "github.com/landrail/landrail/internal/base/codec"

// storedEvents gives each event the name under which the journal stores it.
var storedEvents = codec.Kinds[Event]{
	"run.started":    Started{},
	"run.began":      Began{},
	"run.prepared":   Prepared{},
	"run.counted":    Counted{},
	"run.checked":    Checked{},
	"run.mutated":    Mutated{},
	"run.called":     Called{},
	"run.saved":      Saved{},
	"run.waited":     Waited{},
	"run.decided":    Decided{},
	"run.answered":   Answered{},
	"run.mirrored":   Mirrored{},
	"run.examined":   Examined{},
	"run.halted":     Halted{},
	"run.dequeued":   Dequeued{},
	"run.resumed":    Resumed{},
	"run.revised":    Revised{},
	"run.steered":    Steered{},
	"run.accepted":   Accepted{},
	"run.rejected":   Rejected{},
	"run.restored":   Restored{},
	"run.reinstated": Reinstated{},
	"run.trimmed":    Trimmed{},
	"run.conflicted": Conflicted{},
	"run.undo":       Undo{},
	"run.reverted":   Reverted{},
	"run.rebased":    Rebased{},
	"run.restacked":  Restacked{},
	"run.charged":    Charged{},
	"run.landing":    Landing{},
	"run.landed":     Landed{},
	"run.abandoned":  Abandoned{},
	"run.pushed":     Pushed{},
	"run.proposed":   PullRequestOpened{},
	"run.refused":    Refused{},

	"run.reworded":        Reworded{},
	"run.message_checked": MessageChecked{},

	"run.mcp_called":   MCPCalled{},
	"run.mcp_answered": MCPAnswered{},
}

// Encode returns an event's stored name and body.
func Encode(event Event) (kind string, body []byte, err error) { return storedEvents.Encode(event) }

// Decode reverses Encode.
func Decode(kind string, body []byte) (Event, error) { return storedEvents.Decode(kind, body) }
