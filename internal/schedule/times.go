package schedule

import (
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // for a machine with no zone files

	cron "github.com/netresearch/go-cron"
)

// allHours has a bit for each hour of a cron line.
const allHours = 1<<24 - 1

// Times are the instants at which a schedule ticks.
type Times struct {
	zone *time.Location
	// Either wall matches readings of the zone's clock, written as if in UTC, or every is set.
	wall  *cron.SpecSchedule
	every time.Duration
}

// ParseTimes reads five cron fields or six with seconds first, a word such as @daily, or @every and a duration,
// in an IANA time zone.
func ParseTimes(line, zone string) (Times, error) {
	location, err := time.LoadLocation(zone)
	if err != nil || zone == "" || zone == "Local" {
		return Times{}, fmt.Errorf("%.80q is not a time zone such as UTC or Europe/Berlin", zone)
	}
	t := Times{zone: location}
	switch fields := strings.Fields(line); {
	case strings.Contains(line, "="):
		err = errors.New("the time zone is given apart from it")
	case len(fields) == 2 && fields[0] == "@every":
		t.every, err = time.ParseDuration(fields[1])
		if err != nil || t.every < time.Second || t.every%time.Second != 0 {
			err = errors.New("@every takes whole seconds, such as 90s or 2h")
		}
	default:
		t.wall, err = parseFields(fields)
	}
	if err != nil {
		return Times{}, fmt.Errorf("%.80q is not a cron line: %w", line, err)
	}
	return t, nil
}

// Next is the first tick after an instant, or zero if there is none in searchYears.
//
// A time that a clock change skips ticks at the change, and one that it repeats
// ticks only the first time. A line for every hour keeps its pace through both.
func (t Times) Next(after time.Time) time.Time {
	if seconds := int64(t.every / time.Second); seconds > 0 {
		return time.Unix((after.Unix()/seconds+1)*seconds, 0).In(t.zone)
	}
	fixed := t.wall.Hour&allHours != allHours
	// Each turn searches one stretch of time in which the zone's offset stays the same.
	for from := after.Truncate(time.Second).Add(time.Second).In(t.zone); ; {
		start, end := from.ZoneBounds()
		if !end.IsZero() && !end.After(from) { // as on the last day of a leap year
			end = from.Add(time.Hour)
		}
		seen := reading(from).Add(-time.Second)
		if fixed && !start.IsZero() {
			if before := reading(start.Add(-time.Second)); before.After(seen) || from.Equal(start) {
				seen = before
			}
		}
		match := t.wall.Next(seen)
		if match.IsZero() {
			return match
		}
		if tick := from.Add(max(match.Sub(reading(from)), 0)); end.IsZero() || tick.Before(end) {
			return tick
		}
		from = end
	}
}

// reading is what a clock in t's zone shows, as a time in UTC.
func reading(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}
