package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/base/safetext"
)

const (
	// maxFrame bounds one message from a server.
	maxFrame = 16 << 20
	// maxComplaint bounds what an error quotes of a server's own words.
	maxComplaint = 2 << 10
	// leaveTime is how long a program may take to leave once its input is closed.
	leaveTime = time.Second
	// handshakeVersion is the last version of the protocol that opens with `initialize`. It is
	// tried first, because some older servers exit or stay silent on any other first message.
	handshakeVersion = "2025-11-25"
)

// Options are what a connection needs of the run.
type Options struct {
	// Scratch is the folder in which a server's empty working folder is made.
	Scratch string
	// Redactor filters all that a server says.
	Redactor *redact.Redactor
	// Learn is told each credential before it is used, and must make it known to Redactor.
	Learn func(secrets ...string)
}

// A Connection is a server that has started and listed its tools. The caller closes it.
type Connection struct {
	Server
	// Tools are those that the settings offer and that an agent can be given.
	Tools []Tool
	// Instructions are the server's own advice on its tools, or "".
	Instructions string
	// Warnings name the tools that are left out.
	Warnings []string

	options Options
	folder  *privatefs.Scratch
	session *mcp.ClientSession
	// end ends the program or the requests, and stop waits for that after letting them finish.
	end  context.CancelCauseFunc
	stop func()
	// failure explains a broken connection better than the protocol can, or returns nil.
	failure func() error
}

// ConnectAll connects to servers side by side. If one fails, none stays open.
func ConnectAll(ctx context.Context, servers []Server, options Options) ([]*Connection, error) {
	connections, failures := make([]*Connection, len(servers)), make([]error, len(servers))
	var group sync.WaitGroup
	for i, server := range servers {
		connections[i] = &Connection{Server: server, options: options}
		group.Go(func() { failures[i] = connections[i].open(ctx) })
	}
	group.Wait()
	for i, err := range failures {
		if err == nil {
			continue
		}
		CloseAll(connections)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, servers[i].fault(
			fault.MCPUnavailable,
			errors.New(connections[i].clean(err.Error(), 2*maxComplaint)),
		)
	}
	return connections, nil
}

// CloseAll ends the connections, and returns once their programs have ended.
func CloseAll(connections []*Connection) {
	var group sync.WaitGroup
	for _, c := range connections {
		group.Go(func() {
			c.disconnect()
			if c.folder != nil {
				_ = c.folder.Remove() // making the next scratch folder removes the rest
			}
		})
	}
	group.Wait()
}

func (c *Connection) open(ctx context.Context) (err error) {
	c.options.Learn(c.Secrets()...)
	if c.folder, err = privatefs.NewScratch(c.options.Scratch, "mcp-"); err != nil {
		return err
	}
	ctx, cancel := awake.WithTimeoutCause(
		ctx,
		c.startTimeout,
		fmt.Errorf("it did not answer within %s", c.startTimeout),
	)
	defer cancel()
	if err := c.runHeadersHelper(ctx); err != nil {
		return err
	}
	var first error
	for _, way := range c.transports {
		err := c.attempt(ctx, way, handshakeVersion)
		if _, refused := errors.AsType[*jsonrpc.Error](err); refused && c.attempt(ctx, way, "") == nil {
			err = nil
		}
		if err == nil {
			return nil
		}
		if first == nil {
			first = err
		}
	}
	return first
}

// attempt connects in one way. The connection outlives ctx, unless ctx ends before it is made.
func (c *Connection) attempt(ctx context.Context, way transport, version string) (err error) {
	alive, end := context.WithCancelCause(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() { end(context.Cause(ctx)) })()
	c.end, c.stop = end, func() {}
	var link mcp.Transport
	if way == stdio {
		link, err = c.start(alive)
	} else {
		link = c.dial(alive, way)
	}
	if err != nil {
		return err
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "landrail", Version: "1"},
		&mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	c.session, err = client.Connect(alive, link, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err == nil {
		err = c.listTools(alive)
	}
	if err == nil {
		return nil
	}
	late := context.Cause(ctx)
	c.disconnect()
	if late != nil {
		return late
	}
	if _, refused := errors.AsType[*jsonrpc.Error](err); refused && way == stdio {
		return err // its exit came only afterwards
	}
	return c.explain(err)
}

func (c *Connection) disconnect() {
	if c.end == nil {
		return
	}
	end := c.end
	impatient := time.AfterFunc(leaveTime, func() { end(nil) })
	defer impatient.Stop()
	if c.session != nil {
		_ = c.session.Close() // nothing more is wanted of the server
	}
	c.stop()
	end(nil)
	c.session, c.end = nil, nil
}

// explain replaces an error of the protocol by its cause, if that is known.
func (c *Connection) explain(err error) error {
	if cause := c.failure(); cause != nil {
		return cause
	}
	return err
}

// start runs the server's program until alive ends.
func (c *Connection) start(alive context.Context) (mcp.Transport, error) {
	// A real pipe, so that the program's exit does not wait for a copy of its input.
	stdin, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	replies, stdout := io.Pipe()
	stderr := proc.NewTail(maxComplaint)
	command := proc.Command{Args: c.args, Dir: c.dir, Env: c.inherited, Stdin: stdin, Stdout: stdout}
	if command.Dir == "" {
		command.Dir = c.folder.Dir
	}
	var exit error
	ended := make(chan struct{})
	go func() {
		redacted := c.options.Redactor.Writer(stderr) // before the cut, which could split a secret
		command.Stderr = redacted
		exit = proc.Run(alive, command)
		redacted.Close()
		close(ended)
		stdin.Close()
		stdout.Close()
	}()
	c.stop = func() {
		requests.Close()
		replies.Close()
		<-ended
	}
	c.failure = func() error {
		select {
		case <-ended:
		default:
			return nil
		}
		said := strings.TrimSpace(stderr.String())
		if errors.Is(exit, context.Canceled) {
			return nil
		} else if exit == nil {
			return fmt.Errorf("its program ended without a valid answer\n%s", said)
		}
		return fmt.Errorf("its program failed: %w\n%s", exit, said)
	}
	return &mcp.IOTransport{Reader: replies, Writer: requests, MaxLineLength: maxFrame}, nil
}

// clean makes a server's text fit to pass on. It redacts before it cuts, which could split a secret.
func (c *Connection) clean(text string, limit int) string {
	text = strings.TrimSpace(c.options.Redactor.String(safetext.Text(c.options.Redactor.String(text))))
	if len(text) <= limit {
		return text
	}
	return fmt.Sprintf("%s\n[cut short: these are the first %d of %d bytes]",
		strings.ToValidUTF8(text[:limit], ""), limit, len(text))
}
