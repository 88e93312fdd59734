package startheap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

func percent() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func collectUntil(t *testing.T, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); runtime.GC() {
		if time.Since(start) > time.Minute {
			t.Fatalf("the percentage is still %d", percent())
		}
	}
}

func TestOnlyTheFirstCollectionIsPutOff(t *testing.T) {
	if pending := percent() == firstPercent && os.Getenv("GOGC") == ""; pending { // from init
		collectUntil(t, func() bool { return percent() != firstPercent })
	}
	defer debug.SetGCPercent(debug.SetGCPercent(150))
	t.Setenv("GOGC", "150")
	if putOff(); percent() != 150 {
		t.Errorf("the user's setting became %d", percent())
	}
	t.Setenv("GOGC", "")
	if putOff(); percent() != firstPercent {
		t.Errorf("the percentage before the first collection is %d", percent())
	}
	collectUntil(t, func() bool { return percent() == 150 })
}
