// Package temporaltest runs Temporal's own development server on loopback.
package temporaltest

import (
	"context"
	"fmt"
	"net"
	"path/filepath"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/testenv"
)

// startPatience is for a loaded machine.
const startPatience = 3 * time.Minute

// A Server keeps its address and its database file across a restart.
type Server struct {
	Address string

	program, dir string
	kill         func()
}

// New starts a server that ends with the test, or skips.
func New(t testing.TB) *Server {
	t.Helper()
	s, err := Launch(testenv.Installed(t, "temporal"), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Kill)
	return s
}

// Launch starts program as a server with its files in dir. The caller kills it.
func Launch(program, dir string) (*Server, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{Address: free.Addr().String(), program: program, dir: dir}
	if err := free.Close(); err != nil {
		return nil, err
	}
	return s, s.Start()
}

// Config is the configuration of a client of the server.
func (s *Server) Config() config.Temporal {
	return config.Temporal{
		Address:          s.Address,
		Namespace:        "default",
		TaskQueue:        "landrail",
		HeartbeatTimeout: config.Duration(30 * time.Second),
	}
}

// Start starts a server that was killed, and waits until it answers.
func (s *Server) Start() error {
	host, port, _ := net.SplitHostPort(s.Address)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	var failure error
	go func() {
		defer close(ended)
		failure = proc.Run(ctx, proc.Command{Dir: s.dir, Env: s.env(), Args: []string{
			s.program,
			"server",
			"start-dev",
			"--headless",
			"--ip",
			host,
			"--port",
			port,
			"--log-level",
			"error",
			"--db-filename",
			filepath.Join(s.dir, "temporal.db"),
			"--sqlite-pragma",
			"journal_mode=WAL",
			"--sqlite-pragma",
			"synchronous=OFF", // safe against a kill, if not a power cut
		}})
	}()
	s.kill = func() { cancel(); <-ended }
	for deadline := time.After(startPatience); !s.answers(); {
		select {
		case <-ended:
			return fmt.Errorf("the Temporal server ended: %w", failure)
		case <-deadline:
			s.Kill()
			return fmt.Errorf("the Temporal server did not answer in %s", startPatience)
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}

// Kill ends the server with no warning.
func (s *Server) Kill() { s.kill() }

// env also has the server collect garbage less often, which saves processor time.
func (s *Server) env() proc.Env {
	return proc.Env{"HOME=" + s.dir, "PATH=" + testenv.SystemPath, "GOGC=400"}
}
