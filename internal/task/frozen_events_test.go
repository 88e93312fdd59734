package task

import (
	"testing"

	"github.com/landrail/landrail/internal/testenv/eventsample"
)

func TestStoredEventsOpenWhole(t *testing.T) { eventsample.Check(t, Kinds) }
