package web

import (
	"testing"
	"time"

	"github.com/landrail/landrail/internal/report/stats"
	"github.com/landrail/landrail/internal/store/journal"
)

func TestBarsAreStackedOnARoundScale(t *testing.T) {
	trend := stats.NewTrend(time.Date(2025, 3, 2, 9, 0, 0, 0, time.UTC), 2)
	trend.Days[1].Landed, trend.Days[1].Failed, trend.Days[0].CostUSD = 30, 15, 7.5
	outcomes, spend := historyPlots{Trend: trend}.Outcomes(), historyPlots{Trend: trend}.Spend()
	want := []plotBar{
		{X: 57.5, Y: 50, Width: 35, Height: 50, Series: "landed", Title: "2 Mar: 30 runs landed"},
		{X: 57.5, Y: 25, Width: 35, Height: 25, Series: "failed", Title: "2 Mar: 15 runs failed"},
	}
	if outcomes.Top != "60" || len(outcomes.Bars) != len(want) {
		t.Fatalf("the outcomes are %+v", outcomes)
	}
	for i, bar := range outcomes.Bars {
		if bar.X = float64(float32(bar.X)); bar != want[i] {
			t.Errorf("bar %d is %+v, want %+v", i, bar, want[i])
		}
	}
	if spend.Top != "$8.00" || len(spend.Bars) != 1 || spend.Bars[0].Height != 93.75 {
		t.Errorf("the spend is %+v", spend)
	}
}

func TestTheNextPageKeepsTheSearch(t *testing.T) {
	page := historyPage{Search: "a&b", Show: "open", Runs: []historyRow{{journal.Summary{ID: "9"}}, {journal.Summary{ID: "7"}}}}
	if got, want := page.Older(), "/history?before=7&q=a%26b&show=open"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
