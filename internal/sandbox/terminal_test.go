package sandbox_test

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

// terminal gives the spec a terminal of the user's, and returns its far side.
func (w *world) terminal() (keyboard, ours *os.File, screen *proc.Tail) {
	keyboard, ours, err := pty.Open()
	w.must(err)
	w.Cleanup(func() {
		ours.Close()
		keyboard.Close()
	})
	w.must(pty.Setsize(ours, &pty.Winsize{Rows: 30, Cols: 100}))
	screen = proc.NewTail(4 << 10)
	go func() { _, _ = io.Copy(screen, keyboard) }()
	w.spec.Stdin, w.spec.Stdout, w.spec.Stderr = ours, ours, ours
	return keyboard, ours, screen
}

func TestTerminal(t *testing.T) {
	conform(t, func(w *world) {
		keyboard, ours, screen := w.terminal()
		shows := func(text string) { w.await(text, func() bool { return strings.Contains(screen.String(), text) }) }
		press := func(keys string) {
			_, err := keyboard.WriteString(keys)
			w.must(err)
		}
		before, err := term.GetState(int(ours.Fd()))
		w.must(err)

		w.spec.Terminal = true
		done := w.background(w.Context(), "sh", "-ec", `trap 'echo interrupted; exit' INT
			echo "on $(tty), $(stty size)" >/dev/tty; read -r name; echo "hello $name"
			while :; do stty size; sleep 0.05; done`)
		shows("on /dev/pts/0, 30 100\r\n")
		press("pat\r")
		shows("hello pat")
		w.must(pty.Setsize(ours, &pty.Winsize{Rows: 40, Cols: 120}))
		w.must(syscall.Kill(os.Getpid(), syscall.SIGWINCH))
		shows("40 120")
		press("\x03")
		w.must(<-done)
		shows("interrupted")

		after, err := term.GetState(int(ours.Fd()))
		w.must(err)
		w.equal(*after == *before, true)
	})
}

func TestOurTerminalStaysOutside(t *testing.T) {
	conform(t, func(w *world) {
		w.terminal()
		w.sh(`! test -t 0 && ! test -t 1 && ! test -t 2 && test "$(ls /dev/pts)" = ptmx`)
	})
}

func TestTerminalModeNeedsATerminal(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		w.spec.Terminal = true
		w.equal(fault.Is(<-w.background(w.Context(), w.agent, "write", "started"), fault.Usage), true)
		w.holds(w.work)
	})
}
