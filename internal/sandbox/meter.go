package sandbox

import (
	"bytes"
	"context"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
)

const (
	// clockTick is the unit of the times in /proc, on every processor that Go supports.
	clockTick = 10 * time.Millisecond
	// unseenWork is counted for each new process where the time of ended ones is not reported.
	// A build that starts many short programs would otherwise look idle.
	unseenWork = time.Second
)

// A Meter measures the processor time of one running sandbox. The zero Meter is ready for a Spec.
type Meter struct {
	root atomic.Int64
	last map[int]time.Duration // by process, at the last reading
	used time.Duration
}

// A processTime is one row of the system's table of processes.
type processTime struct {
	pid, parent int
	used        time.Duration
}

// start names the process that all the sandbox's others descend from. m may be nil.
func (m *Meter) start(pid int) {
	if m != nil {
		m.root.Store(int64(pid))
	}
}

// Read returns the processor time that the sandbox has used. It may count too much, and so
// only tells work from idleness. It reports false if the sandbox is not running or cannot be
// measured. Calls must not overlap.
func (m *Meter) Read(ctx context.Context) (time.Duration, bool) {
	root := int(m.root.Load())
	if root == 0 {
		return 0, false
	}
	if runtime.GOOS == "linux" {
		return m.add(root, timesFromProc(), 0)
	}
	table, _ := proc.Output(ctx, proc.Command{ // with no table, the sandbox cannot be measured
		Args: []string{"/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "time="},
	})
	return m.add(root, timesFromPS(string(table)), unseenWork)
}

// add counts what root and its descendants have used since the last reading.
func (m *Meter) add(root int, table []processTime, perNewProcess time.Duration) (time.Duration, bool) {
	var queue []processTime
	children := map[int][]processTime{}
	for _, process := range table {
		if process.pid == root {
			queue = append(queue, process)
		} else {
			children[process.parent] = append(children[process.parent], process)
		}
	}
	now := map[int]time.Duration{}
	for ; len(queue) > 0; queue = queue[1:] {
		process := queue[0]
		before, known := m.last[process.pid]
		if !known {
			m.used += perNewProcess
		}
		m.used += max(0, process.used-before)
		now[process.pid] = process.used
		queue = append(queue, children[process.pid]...)
		delete(children, process.pid)
	}
	m.last = now
	return m.used, len(now) > 0
}

// timesFromProc includes in each process's time that of the children which it has waited for.
func timesFromProc() (table []processTime) {
	const parentField, firstTimeField, timeFields = 1, 11, 4 // counted from the field after the name

	entries, _ := os.ReadDir("/proc") // with no table, the sandbox cannot be measured
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat") // it may have ended
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < firstTimeField+timeFields {
			continue
		}
		process := processTime{pid: pid}
		process.parent, _ = strconv.Atoi(fields[parentField])
		for _, field := range fields[firstTimeField:][:timeFields] {
			ticks, _ := strconv.Atoi(field)
			process.used += time.Duration(ticks) * clockTick
		}
		table = append(table, process)
	}
	return table
}

// timesFromPS reads lines such as "412 1 73:02.15", whose time macOS gives in minutes and seconds.
// It returns nothing if a line has another form.
func timesFromPS(text string) (table []processTime) {
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) != 3 {
			return nil
		}
		pid, pidErr := strconv.Atoi(fields[0])
		parent, parentErr := strconv.Atoi(fields[1])
		used, timeErr := time.ParseDuration(strings.Replace(fields[2], ":", "m", 1) + "s")
		if pidErr != nil || parentErr != nil || timeErr != nil {
			return nil
		}
		table = append(table, processTime{pid: pid, parent: parent, used: used})
	}
	return table
}
