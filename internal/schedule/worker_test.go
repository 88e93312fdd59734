package schedule

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
)

// A world is a real journal and real workers on synctest's clock, which starts at 2000-01-01 00:00 UTC.
type world struct {
	*testing.T
	dir   string
	store Store
	// Each firing's work takes lasts, and the first failures of them fail.
	lasts    time.Duration
	failures int

	mu      sync.Mutex
	started []string
}

func inWorld(t *testing.T, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, dir: filepath.Join(t.TempDir(), "state")}
		w.store = w.open()
		test(w)
	})
}

// open connects as another process would.
func (w *world) open() Store {
	j, err := journal.Open(w.Context(), w.dir)
	must(w, err)
	w.Cleanup(func() { must(w, j.Close()) })
	return Store{Journal: j, Dir: filepath.Join(w.dir, "schedules")}
}

func (w *world) put(s Schedule) {
	s.ID = "job"
	must(w, w.store.Put(w.Context(), s))
}

func (w *world) work(store Store) (stop func()) {
	worker := Worker{
		Store: store, Attend: w.attend, Log: func(string) {},
		listen: func(func()) (func(), error) { return func() {}, nil }, // a read of a pipe would hold the clock
	}
	ctx, cancel := context.WithCancel(w.Context())
	done := make(chan error)
	go func() { done <- worker.Run(ctx) }()
	synctest.Wait()
	stop = sync.OnceFunc(func() {
		cancel()
		must(w, <-done)
	})
	w.Cleanup(stop)
	return stop
}

// attend notes the time in UTC, with the tick if that is earlier.
func (w *world) attend(ctx context.Context, _ Schedule, f Firing, began func(string) error) error {
	note := time.Now().UTC().Format("02 15:04")
	if !f.Tick.Equal(time.Now()) {
		note += " for " + f.Tick.UTC().Format("15:04")
	}
	if f.Work != "" {
		note += " goes on"
	} else if err := began("t1"); err != nil {
		return err
	}
	w.mu.Lock()
	w.started = append(w.started, note)
	fails := len(w.started) <= w.failures
	w.mu.Unlock()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(w.lasts):
	}
	if fails {
		return errors.New("it broke")
	}
	return nil
}

func (w *world) expect(after time.Duration, started string) Ledger {
	w.Helper()
	time.Sleep(after)
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	if got := strings.Join(w.started, ", "); got != started {
		w.Errorf("started %q, want %q", got, started)
	}
	l, err := w.store.Ledger(w.Context(), "job")
	must(w, err)
	return l
}

func TestClockChanges(t *testing.T) {
	for _, c := range []struct {
		name, cron, from string
		watch            time.Duration
		want             string
	}{
		// Berlin's clocks changed at 01:00 UTC on both days.
		{"spring fires 02:30 at the change", "30 2 * * *", "2000-03-25 01:00 +0000", 48 * time.Hour, "25 01:30, 26 01:00, 27 00:30"},
		{"autumn fires 02:30 once", "30 2 * * *", "2000-10-28 00:00 +0000", 50 * time.Hour, "28 00:30, 29 00:30, 30 01:30"},
		{"spring keeps an hourly pace", "30 * * * *", "2000-03-26 00:00 +0000", 3 * time.Hour, "26 00:30, 26 01:30, 26 02:30"},
		{"autumn keeps an hourly pace", "30 * * * *", "2000-10-29 00:00 +0000", 3 * time.Hour, "29 00:30, 29 01:30, 29 02:30"},
	} {
		t.Run(c.name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				time.Sleep(time.Until(at(w, c.from)))
				w.put(Schedule{Cron: c.cron, TZ: "Europe/Berlin"})
				w.work(w.store)
				w.expect(c.watch, c.want)
			})
		})
	}
}

func TestRestartInTheRepeatedHour(t *testing.T) {
	inWorld(t, func(w *world) {
		time.Sleep(time.Until(at(w, "2000-10-29 02:00 +0200")))
		w.put(Schedule{Cron: "30 2 * * *", TZ: "Europe/Berlin"})
		stop := w.work(w.store)
		w.expect(70*time.Minute, "29 00:30")
		stop()
		w.work(w.store)
		w.expect(2*time.Hour, "29 00:30")
	})
}

func TestMissedTicksFireOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put(Schedule{Cron: "@hourly", TZ: "UTC", Overlap: Queue, Backlog: DefaultBacklog})
		stop := w.work(w.store)
		w.expect(90*time.Minute, "01 01:00")
		stop()
		time.Sleep(3 * time.Hour)
		w.work(w.store)
		if l := w.expect(time.Hour, "01 01:00, 01 04:30 for 02:00, 01 05:00"); l.Missed != 2 || l.Fired != 3 {
			w.Errorf("got %+v, want 2 missed and 3 fired", l)
		}
	})
}

func TestOverlap(t *testing.T) {
	for _, c := range []struct {
		overlap         Overlap
		want            string
		skipped, queued int
	}{
		{Skip, "01 00:10, 01 00:40", 4, 0},
		{Queue, "01 00:10, 01 00:35 for 00:20, 01 01:00 for 00:30", 2, 1},
		{Allow, "01 00:10, 01 00:20, 01 00:40, 01 00:50", 2, 0},
	} {
		t.Run(string(c.overlap), func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.lasts = 25*time.Minute + time.Second
				w.put(Schedule{Cron: "*/10 * * * *", TZ: "UTC", Overlap: c.overlap, Backlog: 2})
				w.work(w.store)
				if l := w.expect(65*time.Minute, c.want); l.Skipped != c.skipped || len(l.Queued) != c.queued {
					w.Errorf("got %+v, want %d skipped and %d queued", l, c.skipped, c.queued)
				}
			})
		})
	}
}

func TestPauseDropsItsTicksAndOutlastsAnUpdate(t *testing.T) {
	inWorld(t, func(w *world) {
		w.lasts = 25 * time.Minute
		s := Schedule{Cron: "*/10 * * * *", TZ: "UTC", Overlap: Queue, Backlog: 5}
		w.put(s)
		w.work(w.store)
		w.expect(21*time.Minute, "01 00:10")
		must(w, w.store.Pause(w.Context(), "job", true))
		s.Backlog++
		w.put(s)
		w.expect(time.Hour, "01 00:10")
		must(w, w.store.Pause(w.Context(), "job", false))
		if l := w.expect(10*time.Minute, "01 00:10, 01 01:30"); l.Missed != 0 {
			w.Errorf("%d ticks of the pause count as missed", l.Missed)
		}
	})
}

func TestAnUpdateOwesATickOnlyAtTheSameTimes(t *testing.T) {
	for cron, want := range map[string]string{"0 * * * *": "01 01:45 for 01:00", "30 * * * *": ""} {
		inWorld(t, func(w *world) {
			w.put(Schedule{Cron: "0 * * * *", TZ: "UTC"})
			time.Sleep(105 * time.Minute)
			w.put(Schedule{Cron: cron, TZ: "UTC", Dir: "/elsewhere"})
			w.work(w.store)
			w.expect(time.Minute, want)
		})
	}
}

func TestOnceEndsAtTheFirstSuccess(t *testing.T) {
	inWorld(t, func(w *world) {
		w.failures = 1
		w.put(Schedule{Cron: "@hourly", TZ: "UTC", Once: true})
		w.work(w.store)
		if l := w.expect(90*time.Minute, "01 01:00"); l.Last.Fault == nil {
			w.Error("the failure was not recorded")
		}
		w.expect(3*time.Hour, "01 01:00, 01 02:00")
	})
}

func TestTheStandbyTakesOverOpenWork(t *testing.T) {
	inWorld(t, func(w *world) {
		w.lasts = 5 * time.Minute
		w.put(Schedule{Cron: "*/10 * * * *", TZ: "UTC"})
		stop := w.work(w.store)
		w.work(w.open())
		w.expect(12*time.Minute+time.Millisecond, "01 00:10")
		stop()
		w.expect(9*time.Minute, "01 00:10, 01 00:12 for 00:10 goes on, 01 00:20")
	})
}

// The lock is not all that keeps a tick single: its record is a compare-and-swap.
func TestATickIsClaimedOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		s := Schedule{Cron: "@hourly", TZ: "UTC", Overlap: Allow, Backlog: 5, Since: time.Now()}
		times, err := ParseTimes(s.Cron, s.TZ)
		must(w, err)
		time.Sleep(time.Hour)
		advance := func(l *Ledger) { l.advance(s, times, time.Now()) }
		var claims []int
		rival := sync.OnceFunc(func() {
			_, err := w.open().account(w.Context(), "job", "schedule.ticked", advance)
			must(w, err)
		})
		_, err = w.store.account(w.Context(), "job", "schedule.ticked", func(l *Ledger) {
			rival()
			before := l.Fired
			advance(l)
			claims = append(claims, l.Fired-before)
		})
		must(w, err)
		if l := w.expect(0, ""); l.Fired != 1 || len(claims) != 2 || claims[1] != 0 {
			w.Errorf("got %+v after the claims %v", l, claims)
		}
	})
}

func TestAClockSetBackRepeatsNoTick(t *testing.T) {
	s := Schedule{Overlap: Allow, Backlog: 5, Since: at(t, "2026-01-01 00:30 +0000")}
	times, err := ParseTimes("@hourly", "UTC")
	must(t, err)
	var l Ledger
	for _, now := range []string{"01:00", "00:40", "01:00", "01:20"} {
		l.advance(s, times, at(t, "2026-01-01 "+now+" +0000"))
	}
	if l.Fired != 1 {
		t.Errorf("%d ticks fired", l.Fired)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	for _, subject := range []string{"schedule/other", "ticks/job"} {
		inWorld(t, func(w *world) {
			w.put(Schedule{Cron: "@hourly", TZ: "UTC"})
			_, err := w.store.Journal.AppendAfter(w.Context(), subject, 0, journal.Record{Kind: "schedule.installed", Body: []byte(`{"v":2,"value":[]}`)})
			must(w, err)
			worker := Worker{Store: w.store, Log: func(string) {}, listen: func(func()) (func(), error) { return func() {}, nil }}
			if err := worker.Run(w.Context()); !fault.Is(err, fault.FormatTooNew) {
				w.Errorf("%s: got %v", subject, err)
			}
		})
	}
}
