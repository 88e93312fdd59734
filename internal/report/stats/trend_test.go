package stats_test

import (
	"testing"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/report/stats"
	"github.com/landrail/landrail/internal/run"
)

func TestTrendCountsByLocalDay(t *testing.T) {
	east := time.FixedZone("east", 10*3600)
	trend := stats.NewTrend(time.Date(2025, 1, 1, 0, 30, 0, 0, east), 2)
	utc := func(day, hour int) time.Time { return time.Date(2024, 12, day, hour, 0, 0, 0, time.UTC) }
	if trend.Count(utc(30, 13), run.StatusLanded) {
		t.Error("a run from before the first day was counted")
	}
	trend.Count(utc(31, 13), run.StatusLanded)
	trend.Count(utc(31, 14), run.StatusFailed)
	tally, err := stats.Count(func(visit func(time.Time, run.Event, run.State)) error {
		call := func(at time.Time, cost *float64) {
			visit(at, run.Called{Outcome: agent.Outcome{Usage: agent.Usage{CostUSD: cost}}}, run.State{})
		}
		call(utc(30, 13), new(8.0))
		call(utc(30, 14), new(0.5))
		call(utc(31, 14), nil)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	trend.Spend(tally)
	want := []stats.Day{{Landed: 1, CostUSD: 0.5}, {Failed: 1, UnpricedCalls: 1}}
	for i, day := range trend.Days {
		if day.Date = (time.Time{}); day != want[i] {
			t.Errorf("day %d is %+v, want %+v", i, day, want[i])
		}
	}
}
