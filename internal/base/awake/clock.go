// Package awake measures time without the pauses in which this process was suspended or the machine
// slept. A limit on other programs' work must use it: nobody read their output or served their
// requests during a pause.
package awake

import (
	"slices"
	"sync"
	"time"
)

const (
	// beat is how often the clock looks at the time.
	beat = 250 * time.Millisecond
	// longestGap between two looks is still taken for a busy machine and not for a pause.
	longestGap = 3 * beat
	// keptPauses bounds the memory of a process that lives for months.
	keptPauses = 4096
)

type pause struct{ from, to time.Time }

// A clock finds pauses as gaps between its looks at the time. SIGSTOP and sleep give no other notice.
type clock struct {
	mu     sync.Mutex
	last   time.Time
	pauses []pause
}

var process = sync.OnceValue(func() *clock {
	c := &clock{last: time.Now()}
	go func() {
		for range time.Tick(beat) {
			c.mu.Lock()
			c.look(time.Now())
			c.mu.Unlock()
		}
	}()
	return c
})

// Watch begins to notice pauses, as any other function here does. Earlier ones count as time awake.
func Watch() { process() }

// Since is time.Since without the pauses.
func Since(start time.Time) time.Duration {
	c := process()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.look(time.Now())
	return c.since(start)
}

func (c *clock) look(now time.Time) {
	if now.Sub(c.last) > longestGap {
		c.pauses = append(c.pauses, pause{from: c.last.Add(beat), to: now})
		c.pauses = c.pauses[max(0, len(c.pauses)-keptPauses):]
	}
	c.last = now
}

// since is the time awake from start to the last look.
func (c *clock) since(start time.Time) time.Duration {
	elapsed := c.last.Sub(start)
	for _, p := range slices.Backward(c.pauses) {
		if !p.to.After(start) {
			break
		}
		elapsed -= min(p.to.Sub(p.from), p.to.Sub(start))
	}
	return elapsed
}
