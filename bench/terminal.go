package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/creack/pty"

	"github.com/landrail/landrail/internal/base/proc"
)

// What is on screen only once the journal has been read. Each is one word, since spaces may be drawn as moves of the cursor.
const (
	emptyInbox  = "Nothing"
	largeDetail = "+50000"
	firstOfDiff = "row_1_"
)

const (
	// waitingRuns is how many of a long history's runs are undecided.
	waitingRuns = 10
	// idleTime is long enough to include the interface's reading of its lists, once a minute.
	idleTime = 65 * time.Second
)

// firstFrame measures the time until the interface shows a large candidate
// after a long history, against that until it says that an empty inbox is empty.
func firstFrame(runs, waiting, rounds int) measure {
	return func(l *lab) (float64, string, error) {
		full, err := l.withLargeDiff(runs, waiting)
		if err != nil {
			return 0, "", err
		}
		empty, err := l.newHome(edit)
		if err != nil {
			return 0, "", err
		}
		until := func(h *home, text string) trial {
			return func() (time.Duration, error) {
				start := time.Now()
				t, err := h.terminal(text)
				if err != nil {
					return 0, err
				}
				return time.Since(start), t.quit()
			}
		}
		return ratio(1, rounds, until(full, largeDetail), until(empty, emptyInbox))
	}
}

// openDiff measures the key that opens the large diff, against that for a diff of one line.
func openDiff(l *lab) (float64, string, error) {
	full, err := l.withLargeDiff(10_000, waitingRuns)
	if err != nil {
		return 0, "", err
	}
	slight, err := l.newHome("echo " + firstOfDiff + " >large.go")
	if err != nil {
		return 0, "", err
	}
	r, err := l.repository(small)
	if err == nil {
		_, err = slight.run(r, trivialCheck)
	}
	if err != nil {
		return 0, "", err
	}
	open := func(h *home) trial {
		return func() (time.Duration, error) {
			t, err := h.terminal("large.go")
			if err != nil {
				return 0, err
			}
			took, err := timed(func() error { return t.press("d", firstOfDiff) })
			return took, errors.Join(err, t.quit())
		}
	}
	return ratio(1, 11, open(full), open(slight))
}

// idle measures two interfaces that are left alone, one on the inbox and one on the large diff.
func idle(l *lab) (float64, string, error) {
	h, err := l.withLargeDiff(10_000, waitingRuns)
	if err != nil {
		return 0, "", err
	}
	var terminals [2]*terminal
	for i := range terminals {
		terminals[i], err = h.terminal(largeDetail)
		if err != nil {
			return 0, "", err
		}
		defer terminals[i].quit() //nolint:errcheck // the figure is taken by then
	}
	if err := terminals[1].press("d", firstOfDiff); err != nil {
		return 0, "", err
	}
	var percent [2]float64
	for _, phase := range []struct {
		wait time.Duration
		sign float64
	}{{2 * time.Second, -1}, {idleTime, 1}} {
		time.Sleep(phase.wait)
		for i, t := range terminals {
			used, err := t.processorTime()
			if err != nil {
				return 0, "", err
			}
			percent[i] += phase.sign * 100 * used.Seconds() / idleTime.Seconds()
		}
	}
	return max(
			percent[0],
			percent[1],
		), fmt.Sprintf(
			"inbox %.2f, diff %.2f, over %.0f s",
			percent[0],
			percent[1],
			idleTime.Seconds(),
		), nil
}

// withLargeDiff returns a home with that many runs, of which the last adds 50,000 lines.
func (l *lab) withLargeDiff(runs, waiting int) (*home, error) {
	key := [2]int{runs, waiting}
	if h := l.large[key]; h != nil {
		return h, nil
	}
	r, err := l.repository(small)
	if err != nil {
		return nil, err
	}
	h, err := l.newHome(
		`if grep -q "a large file"; then seq -f "var row_%g_ = compute(1, 2) // one line of a large file" 50000 >large.go; else ` + edit + "; fi",
	)
	if err != nil {
		return nil, err
	}
	if err := h.fill(r, runs-1, runs-waiting); err != nil {
		return nil, err
	}
	if _, _, err := h.command(r.dir, "run", "--no-plan", "--check", trivialCheck, "Add a large file"); err != nil {
		return nil, err
	}
	syscall.Sync()
	l.large[key] = h
	return h, nil
}

// A terminal is the interface on a pseudo-terminal of 200 by 50.
type terminal struct {
	pty    *os.File
	pid    int
	output chan []byte
	ended  chan error
	stop   context.CancelFunc
}

// terminal starts the interface, and returns when it has drawn a text.
func (h *home) terminal(text string) (*terminal, error) {
	ours, theirs, err := pty.Open()
	if err != nil {
		return nil, err
	}
	if err := pty.Setsize(ours, &pty.Winsize{Cols: 200, Rows: 50}); err != nil {
		return nil, errors.Join(err, ours.Close(), theirs.Close())
	}
	ctx, stop := context.WithTimeout(h.lab.ctx, 3*idleTime)
	t, started := &terminal{
		pty:    ours,
		output: make(chan []byte, 1024),
		ended:  make(chan error, 1),
		stop:   stop,
	}, make(
		chan int,
		1,
	)
	go func() {
		defer theirs.Close()
		t.ended <- proc.Run(ctx, proc.Command{
			Args: []string{h.lab.landrail}, Dir: h.lab.env.Get("HOME"), Env: h.lab.env.With("LANDRAIL_HOME="+h.dir, "TERM=xterm-256color"),
			Stdin: theirs, Stdout: theirs, Stderr: theirs, Started: func(pid int) { started <- pid },
			Attr: func(attr *syscall.SysProcAttr) {
				attr.Setpgid = false
				attr.Setsid = true
				attr.Setctty = true
			},
		})
	}()
	go func() {
		defer close(t.output)
		for {
			chunk := make([]byte, 16<<10)
			n, err := ours.Read(chunk)
			if err != nil {
				return
			}
			t.output <- chunk[:n]
		}
	}()
	if err := t.await(text); err != nil {
		return nil, errors.Join(err, t.quit())
	}
	t.pid = <-started
	return t, nil
}

func (t *terminal) await(text string) error {
	var drawn []byte
	for chunk := range t.output {
		drawn = append(drawn, chunk...)
		if bytes.Contains(drawn, []byte(text)) {
			return nil
		}
	}
	return fmt.Errorf("the interface ended without showing %q: %.2000q", text, drawn)
}

func (t *terminal) press(keys, text string) error {
	if _, err := io.WriteString(t.pty, keys); err != nil {
		return err
	}
	return t.await(text)
}

func (t *terminal) quit() error {
	defer t.stop()
	_, err := io.WriteString(t.pty, "\x03")
	return errors.Join(err, <-t.ended, t.pty.Close())
}

// processorTime is what the process and its finished children have used, in user and kernel mode.
func (t *terminal) processorTime() (time.Duration, error) {
	p, err := readProcess(t.pid)
	return p.used, err
}
