package adapter

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

const resetWords = `(?i)(?:resets?|try again|retry)(?: at| on| in| after)?:? `

var (
	resetStamp = lazyregexp.New(resetWords + `(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d))`)
	resetAfter = lazyregexp.New(
		resetWords + `((?:[\d.]+ ?(?:ms|days?|d|hours?|h|min(?:ute)?s?|m|sec(?:ond)?s?|s)[, ]*)+)(?:\W|$)`,
	)
	resetSpan = lazyregexp.New(`([\d.]+) ?(ms|[dhms])`)
	// An optional day, a time of day, and an optional zone in brackets.
	resetClock = lazyregexp.New(resetWords +
		`(?:([a-z]{3})[a-z]*(?: (\d\d?)(?:st|nd|rd|th)?)?(?:,? \d{4})?,?(?: at)? )?` +
		`(\d\d?)(?::(\d\d) ?([ap]m)?| ?([ap]m))(?: \(([\w/+-]+)\))?`)

	spans = map[string]time.Duration{
		"ms": time.Millisecond,
		"s":  time.Second,
		"m":  time.Minute,
		"h":  time.Hour,
		"d":  24 * time.Hour,
	}
)

// resetTime finds when a message says that a limit ends, or returns zero. A
// time with no zone is in now's, which the sandbox shares.
func resetTime(message string, now time.Time) time.Time {
	if m := resetStamp().FindStringSubmatch(message); m != nil {
		at, _ := time.Parse(time.RFC3339, m[1])
		return at
	}
	if m := resetAfter().FindStringSubmatch(message); m != nil {
		for _, span := range resetSpan().FindAllStringSubmatch(strings.ToLower(m[1]), -1) {
			count, _ := strconv.ParseFloat(span[1], 64)
			now = now.Add(time.Duration(min(count, 1e5) * float64(spans[span[2]])))
		}
		return now
	}
	m := resetClock().FindStringSubmatch(message)
	if m == nil {
		return time.Time{}
	}
	layout, half := "15:04", strings.ToLower(m[5]+m[6])
	if half != "" {
		layout = "3:04pm"
	}
	clock, err := time.Parse(layout, m[3]+":"+cmp.Or(m[4], "00")+half)
	if err != nil {
		return time.Time{}
	}
	if m[7] != "" {
		zone, err := time.LoadLocation(m[7])
		if err != nil {
			return time.Time{}
		}
		now = now.In(zone)
	}
	return nextAt(now, clock, m[1], strings.TrimPrefix(m[2], "0"))
}

// nextAt returns the next time that the clock reads so: on any day, on the
// weekday of that name, or on that day of the month of that name.
func nextAt(now, clock time.Time, name, day string) time.Time {
	// Messages drop the seconds, so a reset can seem to have just passed.
	since := now.Add(-time.Minute)
	for ahead := range 367 {
		at := time.Date(now.Year(), now.Month(), now.Day()+ahead, clock.Hour(), clock.Minute(), 0, 0, now.Location())
		named := name == "" || strings.EqualFold(name+day, at.Format("Mon")) ||
			strings.EqualFold(name+day, at.Format("Jan2"))
		if named && at.After(since) {
			return at
		}
	}
	return time.Time{}
}
