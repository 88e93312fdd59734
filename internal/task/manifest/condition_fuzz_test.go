package manifest

import (
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
)

// A condition that was accepted gives an answer, or the error for one that is too slow.
func FuzzCondition(f *testing.F) {
	f.Add(`regex:(?<=a)(\d+)\1\b|[^\u0041-z]{2,}?`, "a11 b")
	f.Add("contains:ok", "not ok")
	f.Fuzz(func(t *testing.T, condition, stdout string) {
		if checkCondition(condition) != nil {
			return
		}
		if fires, err := (Trigger{Condition: condition}).Fires(true, stdout); err != nil && (fires || !fault.Is(err, fault.InvalidInput)) {
			t.Errorf("%q on %q: %v, %v", condition, stdout, fires, err)
		}
	})
}
