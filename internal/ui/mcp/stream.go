package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/landrail/landrail/internal/base/bounded"
	"github.com/landrail/landrail/internal/base/jsonl"
)

const (
	// maxPending bounds the requests in progress, and so the memory that a flood takes.
	maxPending = 64
	// drainTimeout is how long requests may take to finish once the input has ended.
	drainTimeout = 30 * time.Second
)

// A stream is MCP's stdio transport. The SDK's own ends the session at the
// first bad frame; this one answers it and reads on.
type stream struct {
	in       *bufio.Reader
	messages chan jsonrpc.Message
	readErr  error // set before messages is closed

	// ended is done once the host can send no more, and closed once we answer no more.
	ended, closed context.Context
	end, close    context.CancelFunc

	mu       sync.Mutex
	out      io.Writer
	pending  map[jsonrpc.ID]bool
	answered chan struct{} // holds a token once pending has shrunk
}

func newStream(ctx context.Context, in io.Reader, out io.Writer) *stream {
	s := &stream{
		in:       bufio.NewReader(in),
		out:      out,
		messages: make(chan jsonrpc.Message),
		pending:  map[jsonrpc.ID]bool{},
		answered: make(chan struct{}, 1),
	}
	s.closed, s.close = context.WithCancel(ctx)
	s.ended, s.end = context.WithCancel(s.closed)
	return s
}

func (s *stream) Connect(context.Context) (sdk.Connection, error) {
	go func() {
		defer close(s.messages)
		for s.readErr == nil {
			s.readErr = s.take()
		}
		s.end()
		ctx, cancel := context.WithTimeout(s.closed, drainTimeout)
		defer cancel()
		s.awaitFewerThan(ctx, 1)
	}()
	return s, nil
}

// take reads one line, and passes it on or answers it.
func (s *stream) take() error {
	line, err := jsonl.Read(s.in)
	if err != nil || len(line) == 0 {
		return err
	}
	message, bad := parseFrame(line)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		s.awaitFewerThan(s.closed, maxPending)
		if !s.begin(request.ID) {
			bad = newBadFrame(nil, jsonrpc.CodeInvalidRequest, "a request with that id is in progress")
		}
	}
	if bad != nil {
		frame, err := json.Marshal(bad)
		if err != nil {
			return err
		}
		return s.send(frame, jsonrpc.ID{})
	}
	select {
	case s.messages <- message:
		return nil
	case <-s.closed.Done():
		return io.EOF
	}
}

func (s *stream) begin(id jsonrpc.ID) (fresh bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fresh, s.pending[id] = !s.pending[id], true
	return fresh
}

func (s *stream) awaitFewerThan(ctx context.Context, limit int) {
	for ctx.Err() == nil {
		s.mu.Lock()
		count := len(s.pending)
		s.mu.Unlock()
		if count < limit {
			return
		}
		select {
		case <-s.answered:
		case <-ctx.Done():
		}
	}
}

// send writes a frame, which ends the pending request of that id, if any.
func (s *stream) send(frame []byte, answers jsonrpc.ID) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.out.Write(append(frame, '\n'))
	delete(s.pending, answers)
	select {
	case s.answered <- struct{}{}:
	default:
	}
	return err
}

func (s *stream) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, open := <-s.messages:
		if !open {
			return nil, s.readErr
		}
		return message, nil
	case <-s.closed.Done():
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *stream) Write(_ context.Context, message jsonrpc.Message) error {
	frame, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	var answers jsonrpc.ID
	if response, ok := message.(*jsonrpc.Response); ok {
		answers = response.ID
	}
	return s.send(frame, answers)
}

func (s *stream) Close() error {
	s.close()
	return nil
}

func (s *stream) SessionID() string { return "" }

// A badFrame is the answer to a line that is no message. Its id is null where the line's cannot be told.
type badFrame struct {
	Version string        `json:"jsonrpc"`
	ID      any           `json:"id"`
	Error   jsonrpc.Error `json:"error"`
}

func newBadFrame(id any, code int64, message string) *badFrame {
	return &badFrame{Version: "2.0", ID: id, Error: jsonrpc.Error{Code: code, Message: message}}
}

// parseFrame returns either the message in a line or the answer to it.
func parseFrame(line []byte) (jsonrpc.Message, *badFrame) {
	switch {
	case len(line) > jsonl.Limit:
		return nil, newBadFrame(nil, jsonrpc.CodeInvalidRequest, "the frame is longer than 4 MiB")
	case !json.Valid(line): // which also bounds the depth
		return nil, newBadFrame(nil, jsonrpc.CodeParseError, "the frame is not JSON; send one object a line")
	}
	if err := bounded.CheckJSON(line); err != nil {
		return nil, newBadFrame(nil, jsonrpc.CodeInvalidRequest, "the frame is too large: "+err.Error())
	}
	var head struct{ ID any }
	_ = json.Unmarshal(line, &head)  // a value that is not an object has no id
	id, _ := jsonrpc.MakeID(head.ID) // an id of the wrong type counts as none
	message, err := jsonrpc.DecodeMessage(line)
	if response, ok := message.(*jsonrpc.Response); err != nil ||
		ok && response.Result == nil && response.Error == nil {
		return nil, newBadFrame(id.Raw(), jsonrpc.CodeInvalidRequest, "the frame is not one JSON-RPC 2.0 message")
	}
	return message, nil
}
