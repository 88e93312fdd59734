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
	call := func(cost *float64) run.Event {
		return run.Called{Outcome: agent.Outcome{Usage: agent.Usage{CostUSD: cost}}}
	}
	if trend.Count(utc(30, 13), run.StatusLanded) {
		t.Error("a run from before the first day was counted")
	}
	trend.Count(utc(31, 13), run.StatusLanded)
	trend.Count(utc(31, 14), run.StatusFailed)
	trend.Visit(utc(30, 13), call(new(8.0)), run.State{})
	trend.Visit(utc(30, 14), call(new(0.5)), run.State{})
	trend.Visit(utc(31, 14), call(nil), run.State{})
	want := []stats.Day{{Landed: 1, CostUSD: 0.5}, {Failed: 1, UnpricedCalls: 1}}
	for i, day := range trend.Days {
		if day.Date = (time.Time{}); day != want[i] {
			t.Errorf("day %d is %+v, want %+v", i, day, want[i])
		}
	}
}
