package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// streams carries the program's input and output. The program never holds one
// of our own descriptors, through which it could reopen a host file or read
// the user's terminal.
type streams struct {
	inner   []*os.File // the program's stdin, stdout and stderr
	outputs []*os.File // our ends of the last two
	abort   func(error)
	copying sync.WaitGroup
	stop    []func()     // run once the sandbox is gone, to end the copying
	begin   func() error // starts on the input, which stays unread if no sandbox is built
	restore func()       // run last
}

func newStreams(abort func(error)) *streams { return &streams{abort: abort, restore: func() {}} }

// pipe joins the program to spec's streams by pipes.
func (s *streams) pipe(spec Spec) error {
	inner, outer, err := os.Pipe()
	if err != nil {
		return err
	}
	s.inner = append(s.inner, inner)
	s.stop = append(s.stop, func() { outer.Close() })
	s.begin = func() error { return s.feed(outer, spec.Stdin, func() { outer.Close() }) }
	for i, w := range []io.Writer{spec.Stdout, spec.Stderr} {
		// One pipe for both keeps their order.
		if i == 1 && (w == nil || reflect.ValueOf(w).Comparable()) && w == spec.Stdout {
			s.inner = append(s.inner, s.inner[1])
			break
		}
		outer, inner, err := os.Pipe()
		if err != nil {
			return err
		}
		s.inner = append(s.inner, inner)
		s.drain(w, outer)
	}
	return nil
}

// drain copies the program's output until every writer is dead.
func (s *streams) drain(to io.Writer, from *os.File) {
	if to == nil {
		to = io.Discard
	}
	s.outputs = append(s.outputs, from)
	s.copying.Go(func() {
		defer from.Close()
		if _, err := io.Copy(to, output{file: from}); err != nil {
			s.abort(fmt.Errorf("write the program's output: %w", err))
		}
	})
}

// feed copies the program's input, and then calls done. A program need not
// read its input, but it must not take a part of it for the whole.
func (s *streams) feed(to *os.File, from io.Reader, done func()) error {
	if from == nil {
		done()
		return nil
	}
	// Any reader but a file may block for ever, so nothing waits for it.
	start := func(task func()) { go task() }
	if file, ok := from.(*os.File); ok {
		stopped, stop, err := os.Pipe()
		if err != nil {
			return err
		}
		s.stop = append(s.stop, func() { stop.Close() })
		from = stoppable{file: file, stopped: stopped}
		start = func(task func()) {
			s.copying.Go(func() {
				defer stopped.Close()
				task()
			})
		}
	}
	start(func() {
		buffer := make([]byte, 32<<10)
		for {
			n, err := from.Read(buffer)
			if _, unread := to.Write(buffer[:n]); unread != nil || errors.Is(err, io.EOF) {
				done()
				return
			}
			if err != nil {
				s.abort(fmt.Errorf("read the program's input: %w", err))
				return
			}
		}
	})
	return nil
}

// finish returns once all output is delivered. The sandbox must be gone.
func (s *streams) finish() {
	for _, file := range slices.Compact(s.inner) {
		file.Close()
	}
	for _, stop := range s.stop {
		stop()
	}
	s.copying.Wait()
	s.restore()
}

// output reads a pipe or a pseudo-terminal, which reports its end as EIO.
type output struct{ file *os.File }

func (o output) Read(p []byte) (int, error) {
	n, err := o.file.Read(p)
	if errors.Is(err, unix.EIO) {
		err = io.EOF
	}
	return n, err
}

// stoppable reads a file until the pipe stopped is closed, so that no read is
// left behind to swallow what the user types next.
type stoppable struct{ file, stopped *os.File }

func (s stoppable) Read(p []byte) (int, error) {
	raw, err := s.file.SyscallConn()
	if err != nil {
		return 0, err
	}
	fds := []unix.PollFd{{Fd: int32(s.stopped.Fd()), Events: unix.POLLIN}, {Events: unix.POLLIN}}
	var failure error
	err = raw.Control(func(fd uintptr) {
		fds[1].Fd = int32(fd)
		for failure = unix.EINTR; errors.Is(failure, unix.EINTR); {
			_, failure = unix.Poll(fds, -1)
		}
	})
	if err := errors.Join(err, failure); err != nil {
		return 0, err
	}
	if fds[0].Revents != 0 {
		return 0, io.EOF
	}
	return s.file.Read(p)
}

// also keeps err as it is unless there is a second failure, so that callers
// can compare it with ctx's.
func also(err, second error) error {
	if second == nil {
		return err
	}
	return errors.Join(err, second)
}
