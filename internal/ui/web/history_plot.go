package web

import (
	"fmt"
	"math"
	"time"

	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/report/stats"
	"github.com/landrail/landrail/internal/run"
)

// historyPlots draws a trend as two plots of stacked bars.
type historyPlots struct {
	*stats.Trend
	// Drawn is shown because the plots, unlike the list, are not updated live.
	Drawn time.Time
}

// A plot is laid out in percent of its area, so that it stretches and its text does not.
type plot struct {
	Label string
	// Top and Middle are the values at the grid lines, and From and To the first and last day.
	Top, Middle, From, To string
	Bars                  []plotBar
}

type plotBar struct {
	X, Y, Width, Height float64
	Series, Title       string
}

// A plotValue is one series' share of a day's bar.
type plotValue struct {
	series string
	value  float64
	words  string
}

// Spend plots the known cost of each day's calls.
func (p historyPlots) Spend() plot {
	dollars := func(amount float64) string { return fmt.Sprintf("$%.2f", amount) }
	return p.stacked("Spend by day", 0.1, dollars, func(day stats.Day) []plotValue {
		return []plotValue{{"spend", day.CostUSD, report.Dollars(day.CostUSD)}}
	})
}

// Outcomes plots what became of each day's runs.
func (p historyPlots) Outcomes() plot {
	whole := func(n float64) string { return fmt.Sprintf("%.0f", n) }
	runs := func(series string, n int) plotValue {
		return plotValue{series, float64(n), run.Count(n, "run", "runs") + " " + series}
	}
	return p.stacked("Outcomes by day", 1, whole, func(day stats.Day) []plotValue {
		return []plotValue{
			runs(
				"landed",
				day.Landed,
			),
			runs("rejected", day.Rejected),
			runs("failed", day.Failed),
			runs("open", day.Open),
		}
	})
}

// stacked lays out a bar for each day. The grid lines are at least finest apart.
func (p historyPlots) stacked(
	label string,
	finest float64,
	format func(float64) string,
	values func(stats.Day) []plotValue,
) plot {
	const dateLayout, barShare = "2 Jan", 0.7
	var tallest float64
	for _, day := range p.Days {
		var sum float64
		for _, part := range values(day) {
			sum += part.value
		}
		tallest = max(tallest, sum)
	}
	step := roundUp(max(tallest/2, finest))
	drawn := plot{
		Label: label, Top: format(2 * step), Middle: format(step),
		From: p.Days[0].Date.Format(dateLayout), To: p.Days[len(p.Days)-1].Date.Format(dateLayout),
	}
	slot := 100 / float64(len(p.Days))
	for i, day := range p.Days {
		y := 100.0
		for _, part := range values(day) {
			if part.value <= 0 {
				continue
			}
			height := 100 * part.value / (2 * step)
			y -= height
			drawn.Bars = append(drawn.Bars, plotBar{
				X: slot * (float64(i) + (1-barShare)/2), Y: y, Width: slot * barShare, Height: height,
				Series: part.series, Title: day.Date.Format(dateLayout) + ": " + part.words,
			})
		}
	}
	return drawn
}

// roundUp returns the least number with one significant digit that is not below a positive value.
func roundUp(value float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(value)))
	return math.Ceil(value/unit) * unit
}
