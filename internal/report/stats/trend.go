package stats

import (
	"time"

	"github.com/landrail/landrail/internal/run"
)

// A Trend is the outcomes and the spend of some days in a row.
type Trend struct {
	// Days are oldest first.
	Days []Day
	// Unread is the number of runs whose spend is missing, because they are damaged.
	Unread int
}

// A Day counts the runs that last changed on it, and the calls that ended on it.
type Day struct {
	Date                           time.Time
	Landed, Rejected, Failed, Open int
	CostUSD                        float64
	// UnpricedCalls is the number of calls whose cost is wholly or partly unknown.
	UnpricedCalls int
}

// Runs is the number of the day's runs, whatever came of them.
func (d Day) Runs() int { return d.Landed + d.Rejected + d.Failed + d.Open }

// NewTrend returns an empty trend that ends with the day of now, in that time's zone.
func NewTrend(now time.Time, days int) *Trend {
	trend := &Trend{Days: make([]Day, days)}
	year, month, day := now.Date()
	for i := range trend.Days {
		// Every day has a noon, but a change of clocks can skip a midnight.
		trend.Days[i].Date = time.Date(year, month, day-days+1+i, 12, 0, 0, 0, now.Location())
	}
	return trend
}

// day returns nil for a time outside the trend.
func (t *Trend) day(at time.Time) *Day {
	const twoDays = 2 * 24 * 60 * 60
	for i := range t.Days {
		date := t.Days[i].Date
		if apart := at.Unix() - date.Unix(); max(apart, -apart) > twoDays {
			continue // the calendar is slow, and would say the same
		}
		if local := at.In(date.Location()); local.YearDay() == date.YearDay() && local.Year() == date.Year() {
			return &t.Days[i]
		}
	}
	return nil
}

// Count enters a run's outcome, and reports whether its last change is within the trend.
func (t *Trend) Count(changed time.Time, status run.Status) bool {
	day := t.day(changed)
	switch {
	case day == nil:
		return false
	case status == run.StatusLanded:
		day.Landed++
	case status == run.StatusRejected:
		day.Rejected++
	case status == run.StatusFailed:
		day.Failed++
	default:
		day.Open++
	}
	return true
}

// Spend enters the cost of each of a run's calls on the day that it ended.
func (t *Trend) Spend(tally Tally) {
	for _, charge := range tally.Charges {
		if day := t.day(time.Unix(charge.UnixSeconds, 0)); day != nil {
			day.CostUSD += charge.Cost.USD
			if !charge.Cost.Whole {
				day.UnpricedCalls++
			}
		}
	}
}

// Total adds up the days.
func (t *Trend) Total() (total Day) {
	for _, day := range t.Days {
		total.Landed += day.Landed
		total.Rejected += day.Rejected
		total.Failed += day.Failed
		total.Open += day.Open
		total.CostUSD += day.CostUSD
		total.UnpricedCalls += day.UnpricedCalls
	}
	return total
}
