// Package suspended keeps a landrail that was stopped, by Ctrl-Z or SIGSTOP, from blocking others with
// its locks. A lock cannot be taken from its holder, so whoever waits for it continues the holder until
// it lets go, and then stops it again. Holders are found only on Linux.
package suspended

import (
	"context"
	"syscall"
	"time"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
)

const (
	// Looking for holders reads the table of processes, so a waiter begins late and slows down.
	firstLook   = 500 * time.Millisecond
	slowestLook = 5 * time.Second
	// releasePoll is how often a continued holder is asked whether it has let go.
	releasePoll = 2 * time.Millisecond
	// A holder that stops again this often needs its terminal, and cannot go on in the background.
	mostRelapses = 200
	// exitTime is how long a holder that was asked to end may take to exit after it has let go.
	exitTime = 2 * time.Second
	// patience is how long Await lets a holder run.
	patience = 2 * time.Minute
)

// Holder returns the id of a stopped process of this user's that has a lock on one of the files, or 0.
func Holder(paths ...string) int {
	found := stoppedHolders(paths)
	for _, h := range found {
		defer h.close() // not sooner, since closing forgets the id
	}
	if len(found) == 0 {
		return 0
	}
	return found[0].process.Pid
}

// Refusal is the error for work that cannot go on while the process pid is stopped. It has what.
func Refusal(pid int, what string) *fault.Error {
	return fault.New(fault.RunBusy,
		"process %d is suspended and holds %s; continue it, with fg if you pressed Ctrl-Z, and try again", pid, what).
		Then("kill -CONT %d", pid)
}

// Relieve lets each stopped landrail that has a lock on one of the files run until it has none. It does so
// in the background until done is called, and costs only a timer if that is soon.
func Relieve(paths ...string) (done func()) { return relief{paths: paths}.start() }

// RelieveWhenStill is Relieve for a lock that many wait for. It looks for a holder only if the time that
// progress returns has stayed the same, since a stopped holder lets no one make progress.
func RelieveWhenStill(progress func() time.Time, paths ...string) (done func()) {
	last := progress()
	return relief{paths: paths, moving: func() bool {
		before := last
		last = progress()
		return !last.Equal(before)
	}}.start()
}

// RelieveToEnd is Relieve for a holder that has been asked to end its work. It gets time to exit, and
// is killed if it cannot run without its terminal.
func RelieveToEnd(path string) (done func()) {
	return relief{paths: []string{path}, linger: exitTime, stuck: func(h *holder) {
		if h.isLandrail() && h.stopped() {
			h.signal(syscall.SIGKILL)
		}
	}}.start()
}

// Await calls take, which waits for a lock on path that is held only briefly, and relieves its holder.
// If a stopped holder cannot be brought to let go, Await ends take's context and names the holder.
func Await(ctx context.Context, path string, take func(context.Context) error) error {
	waiting, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	defer relief{paths: []string{path}, patience: patience, stuck: func(h *holder) {
		giveUp(Refusal(h.process.Pid, "the lock on "+path))
	}}.start()()
	err := take(waiting)
	if err != nil && ctx.Err() == nil && waiting.Err() != nil {
		return context.Cause(waiting)
	}
	return err
}

type relief struct {
	paths    []string
	patience time.Duration // how long a holder may run; 0 means as long as it is waited for
	linger   time.Duration // how long it may run after it has let go
	stuck    func(*holder) // if set, is told of a holder that will not let go
	moving   func() bool   // if set, reports whether the lock was put to use since the last call
}

func (r relief) start() (done func()) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	timer := time.AfterFunc(firstLook, func() {
		defer close(ended)
		r.watch(ctx)
	})
	return func() {
		cancel()
		if !timer.Stop() {
			<-ended // or this process might exit and leave the holder running
		}
	}
}

func (r relief) watch(ctx context.Context) {
	for interval := firstLook; ctx.Err() == nil; interval = min(2*interval, slowestLook) {
		for _, h := range r.holders() {
			if h.isLandrail() && r.lend(ctx, h) {
				interval = firstLook / 8 // it may have taken the lock again before it stopped
			} else if r.stuck != nil && ctx.Err() == nil {
				r.stuck(h)
			}
			h.close()
		}
		select {
		case <-ctx.Done():
		case <-time.After(interval):
		}
	}
}

func (r relief) holders() []*holder {
	if r.moving != nil && r.moving() {
		return nil
	}
	return stoppedHolders(r.paths)
}

// lend runs the holder until it lets go, and reports whether it did.
func (r relief) lend(ctx context.Context, h *holder) bool {
	start, wasInFront := time.Now(), h.inForeground()
	// A holder that the person has brought back with fg is theirs again.
	resumed := func() bool { return !wasInFront && h.inForeground() }
	for relapses := 0; h.holds(); time.Sleep(min(releasePoll+time.Since(start)/50, firstLook/10)) {
		if resumed() {
			return true
		}
		if h.stopped() {
			if relapses++; relapses > mostRelapses {
				return false
			}
			h.signal(syscall.SIGCONT)
		}
		if ctx.Err() != nil || r.patience > 0 && awake.Since(start) > r.patience {
			h.signal(syscall.SIGSTOP)
			return false
		}
	}
	for freed := time.Now(); time.Since(freed) < r.linger && h.running(); {
		time.Sleep(10 * releasePoll)
	}
	if !resumed() {
		h.signal(syscall.SIGSTOP)
	}
	return true
}
