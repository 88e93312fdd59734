package sandbox

import (
	"fmt"
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/sandbox/launcher"
)

// terminalSize refuses a spec whose Stdin and Stdout are not terminals.
func terminalSize(spec Spec) (*launcher.Size, error) {
	in, _ := spec.Stdin.(*os.File)
	out, ok := spec.Stdout.(interface{ Fd() uintptr }) // it may be a filter in front of the terminal
	if !ok {
		out = (*os.File)(nil)
	}
	columns, rows, err := term.GetSize(int(out.Fd()))
	if err != nil || !term.IsTerminal(int(in.Fd())) {
		return nil, fault.New(fault.Usage, "this command needs a terminal").
			Then("run it again with no pipe or redirection")
	}
	return &launcher.Size{Rows: uint16(rows), Columns: uint16(columns)}, nil
}

// join connects our terminal to the sandbox's pseudo-terminal. Ours is raw
// meanwhile, so that Ctrl-C and line editing are the program's business.
func (s *streams) join(spec Spec, inside *os.File) error {
	in := int(spec.Stdin.(*os.File).Fd())
	before, err := term.MakeRaw(in)
	s.drain(spec.Stdout, inside) // not sooner, or our terminal would add a second carriage return to a line
	if err != nil {
		return fmt.Errorf("set up the terminal: %w", err)
	}
	s.restore = func() { _ = term.Restore(in, before) } // fails only if the terminal is gone

	resized := make(chan os.Signal, 1)
	signal.Notify(resized, unix.SIGWINCH)
	s.copying.Go(func() {
		for range resized {
			resize(spec, inside)
		}
	})
	s.stop = append(s.stop, func() {
		signal.Stop(resized)
		close(resized)
		_ = inside.SetWriteDeadline(time.Now()) // fails if drain has closed it, which serves as well
	})
	return s.feed(inside, spec.Stdin, func() {})
}

// resize copies our terminal's size. It can fail only when one of the two has closed.
func resize(spec Spec, inside *os.File) {
	size, sizeErr := terminalSize(spec)
	raw, rawErr := inside.SyscallConn()
	if sizeErr != nil || rawErr != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		_ = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Row: size.Rows, Col: size.Columns})
	})
}
