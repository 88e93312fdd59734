package sandbox

import (
	"testing"
	"time"
)

func TestAMeterCountsTheDescendantsInATableFromPS(t *testing.T) {
	const others = "    1     0  73:02.15\n   99     1   0:07.00\n"
	var meter Meter
	for _, reading := range []struct {
		name, table string
		want        time.Duration
	}{
		{"the start", "10 1 0:00.01\n11 10 0:00.20\n", 2*unseenWork + 210*time.Millisecond},
		{"idle", "10 1 0:00.01\n11 10 0:00.20\n", 0},
		{"a child works", "10 1 0:00.01\n11 10 1:00.20\n", time.Minute},
		{"a short grandchild", "10 1 0:00.01\n11 10 1:00.20\n12 11 0:00.00\n", unseenWork},
		{"both have ended", "10 1 0:00.01\n", 0},
	} {
		before := meter.used
		used, ok := meter.add(10, timesFromPS(others+reading.table), unseenWork)
		if !ok || used-before != reading.want {
			t.Errorf("%s: counted %s, %v; want %s", reading.name, used-before, ok, reading.want)
		}
	}
	for _, table := range []string{"", others, "10 1 1-02:03:04\n", "10 1\n"} {
		if _, ok := meter.add(10, timesFromPS(table), unseenWork); ok {
			t.Errorf("%q passed for a measurement", table)
		}
	}
}

func FuzzTimesFromPS(f *testing.F) {
	f.Add("10 11 0:00.01\n11 10 1:00.20\n11 11 0:00.00\n")
	f.Fuzz(func(_ *testing.T, table string) { new(Meter).add(10, timesFromPS(table), unseenWork) })
}
