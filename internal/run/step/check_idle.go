package step

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

const (
	// idleLimit is how long a check on the base may print nothing and do no work.
	idleLimit = time.Minute
	// announcedIdleLimit applies instead when its last words say that it waits for a person.
	announcedIdleLimit = 10 * time.Second
	// idleWork is the processor time that timers and a garbage collector use in a program that only waits.
	idleWork = 300 * time.Millisecond
	// idleInterval is the time between two measurements.
	idleInterval = 2 * time.Second
	// lastWords is how much of the output's end is searched for such an announcement, in bytes.
	lastWords = 400
)

// waitsForPerson matches what watchers and prompts print last.
var waitsForPerson = lazyregexp.New(`(?i)(?:` +
	`(?:watching|waiting) for (?:\w+ )?changes|watch usage|watch mode|press (?:\S+ ){1,2}to (?:quit|exit|stop|show|trigger)` +
	`|\[y/n\]|\(y/n\)|\(y\)|password:|passphrase.*:).*\s*\z`)

// runCheckUnlessIdle is runCheck for the base's code. It ends a check that sits idle, unless the
// check has a time limit of its own or is known to pass after such a pause.
func (p *Performer) runCheckUnlessIdle(
	ctx context.Context,
	access run.Access,
	spec sandbox.Spec,
	c config.Check,
	runner checkRunner,
	log io.Writer,
) (check.Result, error) {
	if _, err := os.Stat(p.pausesMarker(c)); err == nil || c.Timeout != 0 {
		return p.runCheck(ctx, access, spec, c, runner, log)
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	watch := watchIdle(running, &spec, stop)
	result, err := p.runCheck(running, access, spec, c, runner, io.MultiWriter(log, watch))
	if idle := watch.end(); idle > 0 && ctx.Err() == nil && errors.Is(err, context.Canceled) {
		result.Status, result.Idle = check.TimedOut, true
		const format = "\n[landrail ended the check, which printed nothing and did no work for %s]\n"
		_, err = fmt.Fprintf(log, format, config.Duration(idle))
	}
	return result, err
}

// runCheckPatiently is runCheck for a baseline that is measured again, or late. If the check
// passes after sitting idle, later baselines wait for it too.
func (p *Performer) runCheckPatiently(
	ctx context.Context,
	access run.Access,
	spec sandbox.Spec,
	c config.Check,
	runner checkRunner,
	log io.Writer,
) (check.Result, error) {
	watch := watchIdle(ctx, &spec, func() {})
	result, err := p.runCheck(ctx, access, spec, c, runner, io.MultiWriter(log, watch))
	if watch.end() > 0 && err == nil && result.Status == check.Passed {
		err = privatefs.WriteFile(p.pausesMarker(c), nil)
	}
	return result, err
}

// pausesMarker is the file whose presence says that a check has passed after sitting idle.
func (p *Performer) pausesMarker(c config.Check) string {
	return filepath.Join(p.toolchainCache(), "pauses", fmt.Sprintf("%x", sha256.Sum256([]byte(c.Dir+"\x00"+c.Run))))
}

// An idleWatch is given a check's output, and notices when the check neither prints nor works.
type idleWatch struct {
	stop  func()
	found chan time.Duration

	mu      sync.Mutex
	tail    *proc.Tail
	printed bool // since the last measurement
}

// watchIdle puts a meter in spec, and calls onIdle if its sandbox sits idle. The caller calls end.
func watchIdle(ctx context.Context, spec *sandbox.Spec, onIdle func()) *idleWatch {
	spec.Meter = &sandbox.Meter{}
	return newIdleWatch(ctx, spec.Meter.Read, onIdle)
}

func newIdleWatch(ctx context.Context, work func(context.Context) (time.Duration, bool), onIdle func()) *idleWatch {
	w := &idleWatch{found: make(chan time.Duration, 1), tail: proc.NewTail(lastWords)}
	ctx, w.stop = context.WithCancel(ctx)
	go func() {
		idle := w.await(ctx, work)
		if idle > 0 {
			onIdle()
		}
		w.found <- idle
	}()
	return w
}

// end stops watching. It returns how long the check was idle, or 0 if that never reached the limit.
func (w *idleWatch) end() time.Duration {
	w.stop()
	return <-w.found
}

// await counts measurements and not the time, so a machine that was suspended has not been idle.
func (w *idleWatch) await(ctx context.Context, work func(context.Context) (time.Duration, bool)) time.Duration {
	var idle, usedBefore time.Duration
	for {
		select {
		case <-ctx.Done():
			return 0
		case <-time.After(idleInterval):
		}
		used, measured := work(ctx)
		printed, limit := w.output()
		if printed || !measured || used-usedBefore > idleWork {
			idle, usedBefore = 0, used
		} else if idle += idleInterval; idle >= limit {
			return idle
		}
	}
}

// output reports whether the check has printed since the last call, and how long it may now be idle.
func (w *idleWatch) output() (printed bool, limit time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	printed, w.printed = w.printed, false
	if waitsForPerson().MatchString(w.tail.String()) {
		return printed, announcedIdleLimit
	}
	return printed, idleLimit
}

func (w *idleWatch) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.printed = w.printed || len(data) > 0
	return w.tail.Write(data)
}
