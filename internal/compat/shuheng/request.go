package shuheng

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/landrail/landrail/internal/base/bounded"
	"github.com/landrail/landrail/internal/base/jsonl"
	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// An Action is one of the four things that the gateway does.
type Action string

// The actions.
const (
	AgentDirectory Action = "agent_directory"
	MessageSend    Action = "message_send"
	TaskStatus     Action = "task_status"
	Status         Action = "gateway_status"
)

// A Request is one frame from the client.
type Request struct {
	ID     json.RawMessage // nil if it has none
	Action Action

	Target, Message, Title, Parent string // of MessageSend
	Task                           string // of TaskStatus
}

// validID admits no slash, since an id is the only input that a reply repeats.
var validID = lazyregexp.New(`^(-?\d{1,20}|"[\w.:-]{1,128}")$`)

// parse reads a frame. A refused request still has its ID, if that could be read.
// It goes through maps because decoding into a struct would ignore the case of keys.
func parse(frame []byte) (request Request, _ *refusal) {
	if len(frame) > jsonl.Limit {
		return request, invalid("the frame is longer than 4 MiB")
	}
	if err := bounded.CheckJSON(frame); err != nil {
		return request, invalid("the frame is too large: " + err.Error())
	}
	var fields, args map[string]json.RawMessage
	if !utf8.Valid(frame) || json.Unmarshal(frame, &fields) != nil || fields == nil {
		return request, invalid("a frame is one JSON object on one line, in UTF-8")
	}
	if id := take(fields, "id"); validID().Match(id) {
		request.ID = id
	} else if id != nil && string(id) != "null" {
		return request, invalid("an id is an integer, or up to 128 letters, digits and . _ : -")
	}
	var action *string
	if json.Unmarshal(take(fields, "action"), &action) != nil || action == nil {
		return request, invalid("action must be a string")
	}
	if raw := take(fields, "args"); raw != nil && (json.Unmarshal(raw, &args) != nil || args == nil) {
		return request, invalid("args must be an object")
	}
	if len(fields) > 0 {
		return request, invalid("a frame has only action, args and id")
	}
	request.Action = Action(strings.TrimSpace(*action))
	why := request.takeArgs(args)
	return request, why
}

func (r *Request) takeArgs(args map[string]json.RawMessage) *refusal {
	type arg struct {
		key  string
		into *string
	}
	var known []arg
	switch r.Action {
	case Status, AgentDirectory:
	case MessageSend:
		known = []arg{
			{key: "target", into: &r.Target},
			{key: "message", into: &r.Message},
			{key: "title", into: &r.Title},
			{key: "task_title", into: &r.Title},
			{key: "parent_task_id", into: &r.Parent},
		}
	case TaskStatus:
		known = []arg{{key: "task_id", into: &r.Task}}
	default:
		return unsupported
	}
	keys := []string{}
	for _, arg := range known {
		keys = append(keys, arg.key)
		var text string
		if raw := take(args, arg.key); raw != nil && json.Unmarshal(raw, &text) != nil {
			return invalid(arg.key + " must be a string")
		}
		text = strings.TrimSpace(text)
		if text != "" {
			*arg.into = text
		}
	}
	if len(args) > 0 {
		return invalid("the args of " + string(r.Action) + " are [" + strings.Join(keys, ", ") + "] and no others")
	}
	return nil
}

// take removes a field, and returns it or nil.
func take(fields map[string]json.RawMessage, key string) json.RawMessage {
	defer delete(fields, key)
	return fields[key]
}
