package script

import (
	"fmt"
	"io"
	"regexp"
	"sync"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/rogpeppe/go-internal/testscript"
)

// A display is what a person would see of a job's terminal.
type display struct {
	mu       sync.Mutex
	emulator *vt.Emulator
}

// newDisplay sends its answers to the program's queries to keyboard.
func newDisplay(columns, rows int, keyboard io.Writer) *display {
	d := &display{emulator: vt.NewEmulator(columns, rows)}
	go func() {
		_, _ = io.Copy(keyboard, d.emulator)   // until the program is gone
		_, _ = io.Copy(io.Discard, d.emulator) // an unread answer would block the emulator
	}()
	return d
}

func (d *display) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.emulator.Write(p)
}

func (d *display) String() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.emulator.String()
}

func screen(ts *testscript.TestScript, negated bool, args []string) {
	usage(
		ts,
		negated || len(args) < 2 || jobNamed(ts, args[0]).display == nil,
		"screen JOB REGEXP..., after start -tty=COLUMNSxROWS",
	)
	j := jobNamed(ts, args[0])
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		text, missing := j.display.String(), ""
		for _, pattern := range args[1:] {
			if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
				missing = pattern
			}
		}
		if missing == "" {
			fmt.Fprintln(ts.Stdout(), text)
			return
		}
		if time.Since(start) > waitLimit {
			ts.Fatalf("no match for %q on:\n%s", missing, text)
		}
	}
}
