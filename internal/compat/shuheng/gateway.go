// Package shuheng is the front end for other programs that speaks Shuheng's
// JSONL frames. It lists agents, dispatches tasks and reports on them, and can
// decide nothing that is a person's to decide.
package shuheng

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/jsonl"
)

// caller marks the gateway's runs. It is the same for every connection, since a
// client may send a task with one process and poll it with the next.
const caller = "gateway"

// A Server answers requests about the repository of one folder.
type Server struct {
	state   *state.State
	dir     string
	out     *json.Encoder
	log     func(*fault.Error)
	started time.Time
}

// New returns a Server that writes frames to out. It gives log the whole of
// each failure, of which a frame tells only the code.
func New(shared *state.State, dir string, out io.Writer, log func(*fault.Error)) *Server {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return &Server{state: shared, dir: dir, out: encoder, log: log, started: time.Now()}
}

// Serve writes a status frame, and then answers each frame in turn until in or ctx ends.
func (s *Server) Serve(ctx context.Context, in io.Reader) error {
	if err := s.out.Encode(s.status()); err != nil {
		return err
	}
	return jsonl.Each(ctx, in, func(frame []byte) error { return s.answerFrame(ctx, frame) })
}

func (s *Server) answerFrame(ctx context.Context, frame []byte) error {
	request, why := parse(frame)
	if why != nil {
		return s.refuse(request, why)
	}
	_, err := s.Answer(ctx, request)
	return err
}

// Answer writes the one reply to a request, and reports whether it is other than an error frame.
func (s *Server) Answer(ctx context.Context, request Request) (ok bool, err error) {
	// A signal must not leave a run recorded, but neither handed over nor reported.
	answer, err := s.do(context.WithoutCancel(ctx), request)
	if err != nil {
		why, public := errors.AsType[*refusal](err)
		if !public {
			why = &refusal{
				Text: "the action failed (" + string(s.logged(err).Code) + "); the gateway's stderr says why",
				Code: operationFailed,
			}
		}
		return false, s.refuse(request, why)
	}
	answer.answers(request.ID)
	return true, s.out.Encode(answer)
}

func (s *Server) refuse(request Request, why *refusal) error {
	return s.out.Encode(
		errorFrame{header: header{Schema: gatewaySchema, ID: request.ID}, Status: "error", refusal: *why},
	)
}

func (s *Server) logged(err error) *fault.Error {
	why := fault.From(err)
	s.log(why)
	return why
}

func (s *Server) do(ctx context.Context, request Request) (reply, error) {
	if request.Action == Status {
		return s.status(), nil
	}
	a := app.New(s.state, s.dir) // one each, as an App holds locks until it is closed
	defer a.Close()
	switch request.Action {
	case AgentDirectory:
		return directory(a)
	case MessageSend:
		return s.send(ctx, a, request)
	case TaskStatus:
		return taskStatus(ctx, a, request.Task)
	}
	return nil, unsupported
}

func (s *Server) status() *statusFrame {
	return &statusFrame{
		header:    header{Schema: gatewaySchema},
		Status:    "running",
		Transport: "jsonl_stdio_or_one_shot_cli",
		Uptime: int(
			time.Since(s.started).Seconds(),
		),
		Owner:   "landrail",
		Channel: channel{Transport: "local_jsonl_stdio", Framing: "jsonl"},
		Actions: []Action{AgentDirectory, MessageSend, TaskStatus, Status},
	}
}
