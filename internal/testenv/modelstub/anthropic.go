package modelstub

import (
	"encoding/json"
	"net/http"
)

type (
	message struct {
		ID         string        `json:"id"`
		Type       string        `json:"type"`
		Role       string        `json:"role"`
		Model      string        `json:"model"`
		Content    []block       `json:"content"`
		StopReason *string       `json:"stop_reason"`
		Usage      *messageUsage `json:"usage"`
	}
	block struct {
		Type  string          `json:"type"`
		Text  *string         `json:"text,omitempty"`
		ID    string          `json:"id,omitempty"`
		Name  string          `json:"name,omitempty"`
		Input json.RawMessage `json:"input,omitempty"`
	}
	messageUsage struct {
		Input      int `json:"input_tokens"`
		CacheRead  int `json:"cache_read_input_tokens"`
		CacheWrite int `json:"cache_creation_input_tokens"`
		Output     int `json:"output_tokens"`
	}
	messageEvent struct {
		Type    string        `json:"type"`
		Index   int           `json:"index"`
		Message *message      `json:"message,omitempty"`
		Block   block         `json:"content_block,omitzero"`
		Delta   messageDelta  `json:"delta,omitzero"`
		Usage   *messageUsage `json:"usage,omitempty"`
	}
	messageDelta struct {
		Type        string  `json:"type,omitempty"`
		Text        *string `json:"text,omitempty"`
		PartialJSON string  `json:"partial_json,omitempty"`
		StopReason  string  `json:"stop_reason,omitempty"`
	}
)

func writeMessages(w http.ResponseWriter, q conversation, a reply) {
	usage := &messageUsage{Input: InputTokens - CachedTokens, CacheRead: CachedTokens, Output: OutputTokens}
	m := message{
		ID:      "msg_" + a.id,
		Type:    "message",
		Role:    "assistant",
		Model:   q.model,
		Content: []block{},
		Usage:   usage,
	}
	stop, delta := "end_turn", messageDelta{Type: "text_delta", Text: &a.text}
	empty, full := block{Type: "text", Text: new("")}, block{Type: "text", Text: &a.text}
	if a.tool.name != "" {
		stop, delta = "tool_use", messageDelta{Type: "input_json_delta", PartialJSON: string(a.args)}
		empty = block{Type: "tool_use", ID: "toolu_" + a.id, Name: a.tool.name, Input: json.RawMessage("{}")}
		full = empty
		full.Input = a.args
	}
	if !q.stream {
		m.Content, m.StopReason = []block{full}, &stop
		writeJSON(w, http.StatusOK, m)
		return
	}
	for _, event := range []messageEvent{
		{Type: "message_start", Message: &m},
		{Type: "content_block_start", Block: empty},
		{Type: "content_block_delta", Delta: delta},
		{Type: "content_block_stop"},
		{Type: "message_delta", Delta: messageDelta{StopReason: stop}, Usage: usage},
		{Type: "message_stop"},
	} {
		writeEvent(w, event.Type, encode(event))
	}
}
