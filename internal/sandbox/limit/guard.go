package limit

import (
	"sync"
	"time"
)

const (
	// firstLook is how long a program runs before anything is spent on watching it.
	firstLook = 50 * time.Millisecond
	// The bounds of the pause between two looks.
	shortestPause = 20 * time.Millisecond
	longestPause  = 250 * time.Millisecond
	// fastestGrowth is about how many bytes a program can fill in a second.
	fastestGrowth = 4 << 30
	// restPerLook keeps the watching of a very large sandbox to a part of one processor.
	restPerLook = 5
	longestRest = time.Second
	// killPatience is how long the processes get to die of SIGKILL before the sandbox is told to stop.
	killPatience = time.Second
)

// A Guard holds one sandbox to its limits.
type Guard struct {
	limits Limits
	stop   func()

	ended    chan struct{}
	watching sync.WaitGroup
	verdict  error // set by the watcher
}

// NewGuard returns a Guard, whose End the caller must call. It calls stop if killing does not end the sandbox.
func NewGuard(limits Limits, stop func()) *Guard {
	return &Guard{limits: limits, stop: stop, ended: make(chan struct{})}
}

// Start watches the descendants of root, which is our own process and is neither counted nor killed.
func (g *Guard) Start(root int) {
	started(root)
	g.watching.Go(func() {
		if g.pause(firstLook) {
			g.verdict = g.watch(root)
		}
	})
}

// End is called once the sandbox is gone. It returns a fault.ResourceLimit if a limit was passed.
func (g *Guard) End() error {
	close(g.ended)
	g.watching.Wait()
	return g.verdict
}

// pause reports whether the sandbox is still there afterwards.
func (g *Guard) pause(length time.Duration) bool {
	select {
	case <-g.ended:
		return false
	case <-time.After(length):
		return true
	}
}

func (g *Guard) watch(root int) error {
	limits := g.limits.withDefaults()
	processes := newTree(root, limits)
	defer processes.close()
	var before usage
	for {
		start := time.Now()
		used := processes.measure()
		verdict := processes.refused()
		if verdict == nil && limits.passedBy(used) != nil {
			// A measurement is not one instant, so processes that come and go can be counted together.
			used = processes.measure()
			verdict = limits.passedBy(used)
		}
		if verdict != nil {
			g.killAll(processes)
			return verdict
		}
		rest := min(restPerLook*time.Since(start), longestRest)
		if !g.pause(max(rest, limits.pauseAfter(before, used))) {
			return processes.refused()
		}
		before = used
	}
}

// killAll gives no grace, in which a program that ignores SIGTERM would go on growing.
func (g *Guard) killAll(processes *tree) {
	defer time.AfterFunc(killPatience, g.stop).Stop()
	for processes.kill(); g.pause(shortestPause); {
		processes.kill()
	}
}

// pauseAfter returns how long the sandbox can be left alone. That is less near a limit.
func (l Limits) pauseAfter(before, now usage) time.Duration {
	const surge = 16 // a rise by this part of what is left may be a runaway
	if surge*(now.processes-before.processes) > l.Processes-now.processes {
		return shortestPause
	}
	seconds := min(float64(l.Memory-now.memory)/fastestGrowth, longestPause.Seconds())
	return max(shortestPause, time.Duration(seconds*float64(time.Second)))
}
