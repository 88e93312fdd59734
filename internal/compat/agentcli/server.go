// Package agentcli answers agentcli's JSON-RPC 2.0 methods, one message to a line.
// None of them runs a task, or grants or revokes an approval.
package agentcli

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/bounded"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/jsonl"
	"github.com/landrail/landrail/internal/compat/openclaw"
)

const (
	protocol        = "2.0"
	manifestVersion = "0.2"
)

// Options describe the server's user and process.
type Options struct {
	State   *state.State
	Dir     string
	Version string
	// Commands are those of `landrail task`, for describe.
	Commands []Command
	// Scheduler is used where a request names no other.
	Scheduler openclaw.Location
	// AllowCommands lets a manifest's commands print its secrets and proofs.
	AllowCommands bool
	// Log gets the failures that no reply tells of.
	Log func(*fault.Error)
}

type server struct {
	Options
	methods []method
}

type request struct {
	id     json.RawMessage // nil for a notification
	method string
	params json.RawMessage
}

type response struct {
	Protocol string          `json:"jsonrpc"`
	ID       json.RawMessage `json:"id"`
	Result   json.RawMessage `json:"result,omitempty"`
	Error    *failure        `json:"error,omitempty"`
}

// Serve greets the client, and then answers each message in turn until in or ctx ends.
func Serve(ctx context.Context, options Options, in io.Reader, out io.Writer) error {
	s := &server{Options: options}
	s.methods = slices.Concat(
		s.discoveryMethods(),
		s.manifestMethods(),
		s.recordMethods(),
		providerMethods(),
		s.gateMethods(),
	)
	const ready = `{"jsonrpc":"` + protocol + `","method":"agentcli.ready",` +
		`"params":{"ok":true,"manifest_version":"` + manifestVersion + `"}}`
	if _, err := io.WriteString(out, ready+"\n"); err != nil {
		return err
	}
	replies := json.NewEncoder(out)
	return jsonl.Each(ctx, in, func(frame []byte) error {
		r, failed := parse(frame)
		reply := response{Protocol: protocol, ID: r.id, Error: failed}
		if failed == nil {
			reply.Result, reply.Error = s.answer(ctx, r)
		}
		if r.id != nil {
			return replies.Encode(reply)
		}
		if reply.Error != nil {
			s.Log(
				fault.New(fault.InvalidInput, "a message without an id failed: %s", reply.Error.Message).
					Then("give it an id, to get a reply"),
			)
		}
		return nil
	})
}

// parse reads a frame. A refused request has the id null if its own cannot be told.
// It goes through a map because decoding into a struct would ignore the case of keys.
func parse(frame []byte) (request, *failure) {
	unknown := request{id: json.RawMessage("null")}
	var fields map[string]json.RawMessage
	switch excess := bounded.CheckJSON(frame); {
	case len(frame) > jsonl.Limit:
		return unknown, badRequest("the message is longer than 4 MiB")
	case !utf8.Valid(frame) || !json.Valid(frame):
		return unknown, &failure{
			Code:    codeParse,
			Message: "the line is not JSON in UTF-8",
			Data:    failureData{Code: "parse_error", Type: "parse_error"},
		}
	case excess != nil:
		return unknown, badRequest("the message is too large: " + excess.Error())
	case json.Unmarshal(frame, &fields) != nil || fields == nil:
		return unknown, badRequest("a message is one object; there are no batches")
	}
	r := request{id: fields["id"], params: fields["params"]}
	if r.id != nil && slices.Contains([]byte("{[tf"), r.id[0]) {
		return unknown, badRequest("an id is a string, a number or null")
	}
	var version string
	if json.Unmarshal(fields["jsonrpc"], &version) != nil || version != protocol ||
		json.Unmarshal(fields["method"], &r.method) != nil ||
		r.method == "" {
		return r, badRequest(`a message needs "jsonrpc": "2.0" and a method`)
	}
	return r, nil
}

func (s *server) answer(ctx context.Context, r request) (json.RawMessage, *failure) {
	i := slices.IndexFunc(s.methods, func(m method) bool { return m.Name == r.method })
	if i < 0 {
		return nil, &failure{
			Code:    codeNoMethod,
			Message: "there is no such method; agentcli.describe lists them, under the target rpc",
			Data:    failureData{Code: "unknown_command", Type: "unknown_command"},
		}
	}
	result, err := s.methods[i].call(ctx, r.params)
	if err != nil {
		return nil, s.failureOf(err)
	}
	return result, nil
}
