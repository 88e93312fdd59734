package step

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

func TestRivalsShareOneCeiling(t *testing.T) {
	dir, field := filepath.Join(t.TempDir(), "1"), run.Rivals{{Run: "1"}, {Run: "2"}, {Run: "3"}}
	for i := range field {
		field[i].Terms.Budget.MaxCostUSD = 1
	}
	field[2].Spend.CostUSD = 0.5 // by an earlier call, which only the journal knows
	open := func(runID string) *raceLedger {
		ledger, err := openLedger(t.Context(), dir, runID, func() (run.Rivals, error) { return field, nil })
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { ledger.alive.Close() })
		return ledger
	}
	reserve := func(l *raceLedger, spent, more float64, want bool, wantErr error) {
		t.Helper()
		if granted, err := l.Reserve(spent, 0, more); granted != want || !errors.Is(err, wantErr) {
			t.Fatalf("got %t, %v; want %t, %v", granted, err, want, wantErr)
		}
	}
	one, two, three := open("1"), open("2"), open("3")
	reserve(one, 0, 2, true, nil)
	reserve(two, 0, 2, true, nil)
	reserve(three, 0, 2, false, nil) // the open requests may spend it all
	two.Update(0.25, 0)
	reserve(three, 0, 2, true, nil)
	reserve(two, 0.25, 2, false, nil)

	three.alive.Close() // as when its process is killed
	reserve(two, 0.25, 2, true, nil)
	two.Update(0.5, 0)
	if err := one.close(2); err != nil {
		t.Fatal(err)
	}
	reserve(two, 0.5, 2, false, egress.ErrCeiling) // with half of its own share left

	field[2].Terms.Budget.MaxCostUSD = 2 // a resume raises the ceiling
	if left := open("3").joined.left(); left != 1 {
		t.Errorf("$%g is left", left)
	}
}
