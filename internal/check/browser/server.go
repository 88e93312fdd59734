package browser

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/shellscript"
)

const (
	// startLimit is how long a start command may build before it listens.
	startLimit   = 5 * time.Minute
	pollInterval = 100 * time.Millisecond
)

// A server is the start command of a check.
type server struct {
	address string
	output  *proc.Tail
	ended   chan struct{}
	exit    error // once ended
}

// newServer refuses a port that is taken, since the scenarios would test someone else's pages.
func newServer(site string) (*server, error) {
	parsed, err := url.Parse(site)
	if err != nil {
		return nil, err
	}
	s := &server{address: parsed.Host, output: proc.NewTail(4 << 10), ended: make(chan struct{})}
	if s.listens() {
		return nil, fmt.Errorf(
			"something listens on %s before the start command has run; end it, or give the check another port",
			s.address,
		)
	}
	return s, nil
}

func (s *server) listens() bool {
	conn, err := net.DialTimeout("tcp", s.address, time.Second)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

func (s *server) start(ctx context.Context, env proc.Env, command string) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer close(s.ended)
		script, err := shellscript.Strict(command)
		s.exit = err
		if err != nil {
			return
		}
		// Some development servers exit when their input ends.
		input, held, err := os.Pipe()
		s.exit = err
		if err != nil {
			return
		}
		defer input.Close()
		defer held.Close()
		s.exit = proc.Run(
			ctx,
			proc.Command{
				Args:   []string{"/bin/sh", "-c", script},
				Env:    env,
				Stdin:  input,
				Stdout: s.output,
				Stderr: s.output,
			},
		)
	}()
	return func() { cancel(); <-s.ended }
}

// await returns once the server accepts connections.
func (s *server) await(ctx context.Context) error {
	limit := make(chan struct{})
	defer awake.AfterFunc(startLimit, func() { close(limit) })()
	for !s.listens() {
		select {
		case <-ctx.Done():
			return fmt.Errorf("the check was ended while nothing listened on %s", s.address)
		case <-limit:
			return fmt.Errorf("nothing listened on %s within %s", s.address, startLimit)
		case <-s.ended:
			if s.exit == nil {
				return errors.New("the start command ended, but must stay in the foreground and serve " + s.address)
			}
			return fmt.Errorf("the start command failed before it listened on %s (%w)", s.address, s.exit)
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// lastOutput returns the end of the server's output under a heading, or "".
func (s *server) lastOutput() string {
	if text := strings.TrimSpace(s.output.String()); text != "" {
		return "The server's last output:\n" + text + "\n"
	}
	return ""
}
