package schedule

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func at(t testing.TB, text string) time.Time {
	t.Helper()
	instant, err := time.Parse("2006-01-02 15:04 -0700", text)
	must(t, err)
	return instant
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestNext(t *testing.T) {
	for _, c := range []struct{ name, cron, zone, after, want string }{
		{"a skipped time", "30 2 * * *", "Europe/Berlin", "2026-03-28 12:00 +0100", "03-29 03:00 +0200, 03-30 02:30 +0200"},
		{"several skipped times", "0,30 2,3 * * *", "Europe/Berlin", "2026-03-28 12:00 +0100", "03-29 03:00 +0200, 03-29 03:30 +0200, 03-30 02:00 +0200"},
		{"a repeated time", "30 2 * * *", "Europe/Berlin", "2026-10-24 12:00 +0200", "10-25 02:30 +0200, 10-26 02:30 +0100"},
		{"asked within the repeat", "30 1 * * *", "America/New_York", "2026-11-01 01:10 -0500", "11-02 01:30 -0500"},
		{"hourly in spring", "30 * * * *", "Europe/Berlin", "2026-03-29 01:00 +0100", "03-29 01:30 +0100, 03-29 03:30 +0200"},
		{"hourly in autumn", "30 * * * *", "Europe/Berlin", "2026-10-25 02:00 +0200", "10-25 02:30 +0200, 10-25 02:30 +0100, 10-25 03:30 +0100"},
		{"no midnight", "@daily", "America/Santiago", "2026-09-05 12:00 -0400", "09-06 01:00 -0300, 09-07 00:00 -0300"},
		{"half an hour", "15 2 * * *", "Australia/Lord_Howe", "2026-10-03 12:00 +1030", "10-04 02:30 +1100, 10-05 02:15 +1100"},
		{"the end of a leap year", "0 12 * * *", "Europe/Berlin", "2040-12-30 13:00 +0100", "12-31 12:00 +0100, 01-01 12:00 +0100"},
		{"Sunday as 7", "0 9 * * 6-7", "UTC", "2026-01-01 00:00 +0000", "01-03 09:00 +0000, 01-04 09:00 +0000, 01-10 09:00 +0000"},
		{"either day", "0 0 6 * mon", "UTC", "2026-01-01 00:00 +0000", "01-05 00:00 +0000, 01-06 00:00 +0000, 01-12 00:00 +0000"},
		{"a leap day", "0 0 29 feb *", "UTC", "2026-01-01 00:00 +0000", "02-29 00:00 +0000"},
		{"an interval", "@every 2h", "Asia/Kolkata", "2026-01-01 06:00 +0530", "01-01 07:30 +0530, 01-01 09:30 +0530"},
	} {
		times, err := ParseTimes(c.cron, c.zone)
		must(t, err)
		tick := at(t, c.after)
		for want := range strings.SplitSeq(c.want, ", ") {
			if tick = times.Next(tick); tick.Format("01-02 15:04 -0700") != want {
				t.Errorf("%s: got %s, want %s", c.name, tick, want)
			}
		}
	}
}

// The rule, stated another way: a line with fixed hours ticks whenever the clock first reaches or passes a match.
func TestNextAgreesWithWatchingTheClock(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	zones := []string{"Europe/Berlin", "America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Antarctica/Troll"}
	pick := func(among ...string) string { return among[random.IntN(len(among))] }
	for range 300 {
		hours := pick("*", "0", "1", "2", "3", "23", "1-3", "*/2")
		line := pick("0", "30", "59", "*/20", "*") + " " + hours + " * * " + pick("*", "*", "sun", "sat")
		times, err := ParseTimes(line, pick(zones...))
		must(t, err)
		_, change := time.Date(2024+random.IntN(20), time.Month(1+random.IntN(8)), 1, 0, 0, 0, 0, times.zone).ZoneBounds()
		from, until := change.Add(-26*time.Hour), change.Add(26*time.Hour)

		var watched, computed []int64
		for now, reached := from.Add(time.Minute), reading(from); !now.After(until); now = now.Add(time.Minute) {
			if hours == "*" {
				reached = reading(now).Add(-time.Minute)
			}
			if reading(now).After(reached) {
				if !times.wall.Next(reached).After(reading(now)) {
					watched = append(watched, now.Unix())
				}
				reached = reading(now)
			}
		}
		for tick := times.Next(from); !tick.After(until); tick = times.Next(tick) {
			computed = append(computed, tick.Unix())
		}
		if !slices.Equal(computed, watched) {
			t.Fatalf("%q in %s around %s:\ngot  %v\nwant %v", line, times.zone, change, computed, watched)
		}
	}
}

func TestParseTimesRefuses(t *testing.T) {
	for _, c := range [][3]string{
		{"TZ=Asia/Tokyo 0 3 * * *", "UTC", "given apart"},
		{"CRON_TZ=UTC", "UTC", "given apart"},
		{"0 0 3 * * * 2030", "UTC", "fields"},
		{"0 3 * * 1#6", "UTC", "not a cron line"},
		{"0 3 * * L", "UTC", "such as L, 15W, 5L"},
		{"H 3 * * *", "UTC", "form that is not known"},
		{"@every_aligned 1h", "UTC", "not a cron line"},
		{"61 * * * *", "UTC", "above maximum"},
		{", * * * *", "UTC", "empty"},
		{"0 0 31 2 *", "UTC", "no year has that day"},
		{"@reboot", "UTC", "not a cron line"},
		{"@every 1500ms", "UTC", "whole seconds"},
		{"@every -1h", "UTC", "whole seconds"},
		{"@daily", "Mars/Olympus", "not a time zone"},
		{"@daily", "Local", "not a time zone"},
	} {
		if _, err := ParseTimes(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q in %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

func FuzzParseTimes(f *testing.F) {
	for _, line := range []string{"30 2 * * *", "*/5 1-3 ? jan 5-7", "5 0 9 L * 5L,1#2", "@every 90s", "@weekly", "TZ=", ""} {
		f.Add(line, uint32(1774746000))
	}
	f.Fuzz(func(t *testing.T, line string, seconds uint32) {
		times, err := ParseTimes(line, "Europe/Berlin")
		if err != nil {
			return
		}
		after := time.Unix(int64(seconds), 0)
		if tick := times.Next(after); !tick.IsZero() && !tick.After(after) {
			t.Fatalf("the tick after %s is %s", after, tick)
		}
	})
}
