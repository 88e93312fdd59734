package adapter

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	sdk "github.com/coder/acp-go-sdk"
)

const (
	// maxHeld bounds the permission requests that wait at once.
	maxHeld = 16
	// maxRemembered bounds the tool calls that a permission request can refer to.
	maxRemembered = 16
)

// An acpTurn follows what an agent says and does.
type acpTurn struct {
	activity func(string)
	message  strings.Builder
	answer   string // the last whole message
	tools    []toolCall
	cost     *float64
	warnings []string
}

// A toolCall holds the fields that describe a call, as the agent wrote them.
// They stay raw so that a person is shown those that the SDK does not know too.
type toolCall map[string]json.RawMessage

func (t toolCall) text(field string) (value string) {
	_ = json.Unmarshal(t[field], &value) // anything but a string reads as ""
	return value
}

func (t *acpTurn) update(params json.RawMessage) {
	var raw struct{ Update toolCall }
	if json.Unmarshal(params, &raw) != nil {
		return
	}
	if kind := raw.Update.text("sessionUpdate"); kind == "tool_call" || kind == "tool_call_update" {
		t.note(raw.Update)
		return
	}
	var notification sdk.SessionNotification
	if json.Unmarshal(params, &notification) != nil {
		return
	}
	switch u := notification.Update; {
	case u.AgentMessageChunk != nil && u.AgentMessageChunk.Content.Text != nil:
		if t.message.Len() < maxStdout {
			t.message.WriteString(u.AgentMessageChunk.Content.Text.Text)
		}
	case u.UsageUpdate != nil && u.UsageUpdate.Cost != nil:
		// Zero is what an agent says of a model that it has no price for.
		if cost := u.UsageUpdate.Cost; cost.Currency == "USD" && cost.Amount > 0 {
			t.cost = &cost.Amount
		}
	}
}

func (t *acpTurn) endMessage() {
	if text := t.message.String(); strings.TrimSpace(text) != "" {
		t.answer = text
		t.activity(text)
	}
	t.message.Reset()
}

// note lays an update over what is known of its tool call, and returns the whole.
func (t *acpTurn) note(update toolCall) toolCall {
	i := slices.IndexFunc(
		t.tools,
		func(known toolCall) bool { return known.text("toolCallId") == update.text("toolCallId") },
	)
	if i < 0 {
		t.endMessage()
		if len(t.tools) == maxRemembered {
			t.tools = slices.Delete(t.tools, 0, 1)
		}
		i, t.tools = len(t.tools), append(t.tools, toolCall{})
	}
	call := t.tools[i]
	if title := update.text("title"); title != "" && title != call.text("title") {
		t.activity(title)
	}
	for _, field := range []string{"toolCallId", "title", "name", "kind", "rawInput", "locations", "content"} {
		if value := update[field]; value != nil && string(value) != "null" {
			call[field] = value
		}
	}
	whole := maps.Clone(update)
	maps.Copy(whole, call)
	return whole
}

func (t toolCall) action() Action {
	var exact strings.Builder
	for _, field := range slices.Sorted(maps.Keys(t)) {
		var value bytes.Buffer
		if field != "toolCallId" && field != "status" && json.Compact(&value, t[field]) == nil &&
			value.String() != "[]" {
			exact.WriteString(visible(field+": "+value.String()) + "\n")
		}
	}
	return Action{Title: t.text("title"), Exact: exact.String(), Fetches: t.text("kind") == string(sdk.ToolKindFetch)}
}

// visible spells out, as JSON would, each character that a screen hides or obeys.
func visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

// decide answers a permission request, for that one request. It does not wait
// for the decision, because the agent may go on with other work.
func (c *acpClient) decide(f frame) {
	var request sdk.RequestPermissionRequest
	var raw struct{ ToolCall toolCall }
	if json.Unmarshal(f.Params, &request) != nil || json.Unmarshal(f.Params, &raw) != nil || raw.ToolCall == nil {
		c.send(frame{ID: f.ID, Error: sdk.NewInvalidParams(nil)})
		return
	}
	reply := func(kind sdk.PermissionOptionKind) (_ frame, offered bool) {
		outcome := sdk.NewRequestPermissionOutcomeCancelled()
		i := slices.IndexFunc(request.Options, func(o sdk.PermissionOption) bool { return o.Kind == kind })
		if i >= 0 {
			outcome = sdk.NewRequestPermissionOutcomeSelected(request.Options[i].OptionId)
		}
		return frame{ID: f.ID, Result: encoded(sdk.RequestPermissionResponse{Outcome: outcome})}, i >= 0
	}
	action := c.note(raw.ToolCall).action()
	answer, _ := reply(sdk.PermissionOptionKindRejectOnce)
	allow, offered := reply(sdk.PermissionOptionKindAllowOnce)
	if !offered {
		c.warn("a permission request was denied, because it could not be allowed just once")
		c.send(answer)
		return
	}
	select {
	case c.held <- struct{}{}:
	default:
		c.warn(fmt.Sprintf("a permission request was denied, because %d were waiting already", maxHeld))
		c.send(answer)
		return
	}
	go func() {
		defer func() { <-c.held }()
		if c.permit(c.ctx, action) {
			answer = allow
		}
		select {
		case c.unread <- answer.line():
		case <-c.ctx.Done():
		}
	}()
}

func (t *acpTurn) warn(text string) {
	if !slices.Contains(t.warnings, text) {
		t.warnings = append(t.warnings, text)
	}
}
