package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
)

const (
	// longestSleep bounds how late a tick is after a suspend or a step of the clock, which no timer sees.
	longestSleep = time.Minute
	standbyPoll  = time.Second
)

// A Worker fires a Store's schedules. Of several on one Store, one works and the others stand by.
type Worker struct {
	Store Store
	// Attend does a firing's work to its end, and returns why that failed. If
	// f.Work is "" it starts the work, and must call began before any of it runs;
	// otherwise an earlier worker did. If ctx ends first, the firing stays open.
	Attend func(ctx context.Context, s Schedule, f Firing, began func(work string) error) error
	// Log is told what happens, a line at a time, from any goroutine.
	Log func(line string)

	listen func(heard func()) (stop func(), err error) // nil is the Store's
}

// A shift is one worker's time with the lock.
type shift struct {
	Worker
	wake chan struct{}
	fail context.CancelCauseFunc
	busy sync.WaitGroup

	mu       sync.Mutex // held while a ledger and attended change together
	attended map[string]bool
}

// Run fires schedules until ctx ends, or the journal fails. It returns once the work that it began has halted.
func (w Worker) Run(ctx context.Context) error {
	if err := w.run(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func (w Worker) run(ctx context.Context) error {
	if w.Store.Attended() {
		w.Log("another worker fires the schedules; this one stands by")
	}
	lock, err := w.Store.lock(ctx, workerLock, standbyPoll)
	if err != nil {
		return err
	}
	defer lock.Close()
	if w.listen == nil {
		w.listen = w.Store.listen
	}
	work, fail := context.WithCancelCause(ctx)
	sh := &shift{Worker: w, wake: make(chan struct{}, 1), fail: fail, attended: map[string]bool{}}
	defer sh.busy.Wait()
	defer fail(nil)
	stop, err := w.listen(sh.rouse)
	if err != nil {
		return err
	}
	defer stop()
	w.Log("firing schedules")
	for work.Err() == nil {
		next, err := sh.pass(work)
		if err != nil {
			fail(err)
		}
		select {
		case <-work.Done():
		case <-sh.wake:
		case <-time.After(time.Until(next)):
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(work)
}

func (sh *shift) rouse() {
	select {
	case sh.wake <- struct{}{}:
	default:
	}
}

// pass fires what is due, and says when to look again.
func (sh *shift) pass(ctx context.Context) (next time.Time, err error) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	all, err := sh.Store.List(ctx)
	if err != nil {
		return next, err
	}
	now := time.Now().UTC()
	next = now.Add(longestSleep)
	for _, s := range slices.DeleteFunc(all, func(s Schedule) bool { return s.Target() != LocalTarget }) {
		times, err := ParseTimes(s.Cron, s.TZ)
		if err != nil { // it was good when it was installed, and must not stop the others
			sh.Log(s.ID + ": " + err.Error())
			continue
		}
		var before Ledger
		l, err := sh.Store.account(ctx, s.ID, "schedule.ticked", func(l *Ledger) {
			before = *l
			l.advance(s, times, now)
		})
		if err != nil {
			return next, err
		}
		if missed := l.Missed - before.Missed; missed > 0 {
			sh.Log(fmt.Sprintf("%s: %d ticks passed with no worker, and count as one", s.ID, missed+1))
		}
		if l.Skipped > before.Skipped {
			sh.Log(s.ID + ": a tick was skipped, since an earlier one has not ended")
		}
		for _, f := range l.Open {
			if key := f.key(s); !sh.attended[key] {
				sh.attended[key] = true
				sh.busy.Go(func() { sh.attend(ctx, s, f) })
			}
		}
		if tick := l.Next(s, times); !tick.IsZero() && tick.Before(next) {
			next = tick
		}
	}
	return next, nil
}

func (f Firing) key(s Schedule) string { return fmt.Sprint(s.ID, " ", f.Tick.Unix()) }

func (sh *shift) attend(ctx context.Context, s Schedule, f Firing) {
	recording := context.WithoutCancel(ctx)
	failure := sh.Attend(ctx, s, f, func(work string) error {
		f.Work = work
		_, err := sh.Store.account(recording, s.ID, "schedule.began", func(l *Ledger) { l.begin(f) })
		if err == nil {
			sh.Log(fmt.Sprintf("%s: %s starts, for %s", s.ID, work, f.Tick.Format(time.RFC3339)))
		}
		return err
	})
	if failure != nil && ctx.Err() != nil {
		return
	}
	outcome := f.Work + " succeeded"
	if failure != nil {
		f.Fault = fault.From(failure)
		outcome = fmt.Sprintf("%s: %s; next: %s", f.Fault.Code, f.Fault.Message, f.Fault.Next)
	}
	sh.mu.Lock()
	defer sh.mu.Unlock()
	if s.Once && failure == nil {
		err := sh.Store.Remove(recording, s.ID)
		if err != nil && !fault.Is(err, fault.InvalidInput) { // a person may have removed it
			sh.fail(err)
		}
	}
	if _, err := sh.Store.account(recording, s.ID, "schedule.ended", func(l *Ledger) { l.end(f) }); err != nil {
		sh.fail(err)
		return
	}
	delete(sh.attended, f.key(s))
	sh.Log(s.ID + ": " + outcome)
	sh.rouse()
}
