package awake

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// catchUp is the least that is left of a limit when a pause has carried it past its time. It lets
// the process notice what ended meanwhile.
const catchUp = time.Second

// AfterFunc calls f in its own goroutine after d of time awake, unless stop is called first.
func AfterFunc(d time.Duration, f func()) (stop func()) {
	Watch()
	var (
		mu       sync.Mutex
		timer    *time.Timer
		stopped  bool
		extended bool
	)
	start := time.Now()
	due := func() bool {
		mu.Lock()
		defer mu.Unlock()
		left := d - Since(start)
		if stopped || left <= 0 {
			return !stopped
		}
		if !extended {
			d, extended = d+max(0, catchUp-left), true
		}
		timer.Reset(d - Since(start))
		return false
	}
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(d, func() {
		if due() {
			f()
		}
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		stopped = true
		timer.Stop()
	}
}

// WithTimeout is context.WithTimeout in time awake. The result has no deadline of its own to report.
func WithTimeout(parent context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return WithTimeoutCause(parent, d, context.DeadlineExceeded)
}

// WithTimeoutCause is context.WithTimeoutCause in time awake.
func WithTimeoutCause(parent context.Context, d time.Duration, cause error) (context.Context, context.CancelFunc) {
	if d <= 0 {
		return context.WithTimeoutCause(parent, d, cause)
	}
	inner, cancel := context.WithCancelCause(parent)
	limited := &limit{Context: inner, done: make(chan struct{})}
	stop := AfterFunc(d, func() {
		limited.expired.Store(inner.Err() == nil)
		cancel(cause)
	})
	context.AfterFunc(inner, func() {
		stop()
		limited.end()
	})
	return limited, func() { cancel(nil) }
}

// A limit has its own channel, or else contexts that derive from it would bypass Err and report
// a cancellation in place of the timeout.
type limit struct {
	context.Context
	expired atomic.Bool

	once sync.Once
	done chan struct{}
	err  error
}

func (l *limit) end() {
	l.once.Do(func() {
		if l.err = l.Context.Err(); l.expired.Load() {
			l.err = context.DeadlineExceeded
		}
		close(l.done)
	})
}

func (l *limit) Done() <-chan struct{} {
	if l.Context.Err() != nil {
		l.end()
	}
	return l.done
}

func (l *limit) Err() error {
	if l.Context.Err() == nil {
		return nil
	}
	l.end()
	return l.err
}
