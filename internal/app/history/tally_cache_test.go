package history

import (
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/report/stats"
	"github.com/landrail/landrail/internal/store/journal"
)

func TestFrozenTalliesAreRead(t *testing.T) {
	cost := stats.Cost{USD: 0.25, Known: true, Whole: true}
	want := stored[stats.Tally]{
		Version: tallyCache.version, Program: "v1 1 1", Head: journal.Link{Seq: 9, Hash: "ab"},
		Runs: map[string]stats.Tally{"8": {}, "7": {
			Charges: []stats.Charge{{UnixSeconds: 1_700_000_000, Cost: cost}},
			Parts: []*stats.Part{{
				Role: agent.Implementer, Agent: "a", Model: "big", Fixes: 1, Revisions: 2,
				Judged: true, Passed: true, Decided: true, Accepted: true, LostRace: true,
				Calls: []stats.Call{{Took: time.Second, Cost: cost, Failed: true}},
			}},
		}},
	}
	sample, err := os.ReadFile("testdata/tallies-v1.gob")
	if err != nil {
		t.Fatal(err)
	}
	got, err := tallyCache.decode(sample)
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
	for i := range sample {
		sample[i] ^= 1
		if _, err := tallyCache.decode(sample); err == nil {
			t.Errorf("damage to byte %d went unnoticed", i)
		}
		sample[i] ^= 1
	}
}
