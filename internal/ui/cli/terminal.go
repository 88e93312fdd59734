package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run/step"
)

// The keys that end a question in raw mode.
const (
	ctrlC  = 0x03
	ctrlD  = 0x04
	escape = 0x1b
)

// interactive reports whether a person can be asked.
func (s *session) interactive() bool {
	return !s.json && s.stderr.terminal != nil && term.IsTerminal(int(s.stdin.Fd()))
}

// promptScreen is where to print what a prompt asks about. If stdout is redirected,
// it also writes to the terminal, so that no one is asked about what they cannot see.
func (s *session) promptScreen() *screen {
	if s.interactive() && s.stdout.terminal == nil {
		return &screen{Writer: io.MultiWriter(s.stderr, s.stdout)}
	}
	return s.stdout
}

// streams returns landrail's own streams, for an interactive program such as an editor.
func (s *session) streams() step.Streams {
	out := s.stdout
	if s.json {
		out = s.stderr
	}
	return step.Streams{
		In:       s.stdin,
		Out:      out.Writer,
		Err:      s.stderr.Writer,
		Terminal: s.interactive() && out.terminal != nil,
	}
}

// pressKey waits for one of keys. Escape and the end of input give 0.
func (s *session) pressKey(ctx context.Context, question, keys string) (key byte, err error) {
	err = s.inRawMode(ctx, func() error {
		fmt.Fprint(s.stderr, question, " ")
		for {
			// More than a byte at once is pasted text or an arrow key, never an answer.
			var typed [64]byte
			n, err := s.stdin.Read(typed[:])
			switch {
			case err != nil:
				return err
			case n != 1:
			case typed[0] == ctrlC:
				return undecided()
			case typed[0] == ctrlD, typed[0] == escape:
				return nil
			case strings.IndexByte(keys, typed[0]) >= 0:
				key = typed[0]
				return nil
			}
		}
	})
	if err != nil {
		s.stderr.line("")
		return 0, ignoreEOF(err)
	}
	s.stderr.line("%s", string(key))
	return key, nil
}

// confirm asks a question whose answer is no unless the person presses y.
func (s *session) confirm(ctx context.Context, format string, args ...any) (bool, error) {
	key, err := s.pressKey(ctx, oneLine(fmt.Sprintf(format, args...))+" [y/N]", "yYnN\r")
	return key == 'y' || key == 'Y', err
}

// readLine asks for a line of text, with editing. Ctrl-C gives "".
func (s *session) readLine(ctx context.Context, question string) (string, error) {
	var line string
	err := s.inRawMode(ctx, func() (err error) {
		editor := term.NewTerminal(struct {
			io.Reader
			io.Writer
		}{Reader: s.stdin, Writer: s.stderr}, question+" ")
		if err := editor.SetSize(s.stderr.width(), 0); err != nil {
			return err
		}
		line, err = editor.ReadLine()
		return err
	})
	if err != nil {
		return "", ignoreEOF(err)
	}
	return strings.TrimSpace(line), nil
}

// inRawMode runs read until it returns or ctx ends. What was typed before the
// question is dropped, so that a stray key during a long run decides nothing.
func (s *session) inRawMode(ctx context.Context, read func() error) error {
	fd := int(s.stdin.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return err
	}
	defer term.Restore(fd, before) //nolint:errcheck // fails only when the terminal is gone
	dropTypedAhead(s.stdin)
	return interruptible(ctx, read)
}

// interruptible waits for a read of the person's input, or until ctx ends.
func interruptible(ctx context.Context, read func() error) error {
	done := make(chan error, 1)
	go func() { done <- read() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return undecided()
	}
}

func undecided() error {
	return fault.New(fault.Interrupted, "interrupted while waiting for input; nothing was decided").
		Then("landrail status")
}

func dropTypedAhead(terminal *os.File) {
	waiting := []unix.PollFd{{Fd: int32(terminal.Fd()), Events: unix.POLLIN}}
	for {
		if n, _ := unix.Poll(waiting, 0); n <= 0 {
			return
		}
		if n, _ := terminal.Read(make([]byte, 4096)); n == 0 {
			return
		}
	}
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
