package modelstub

import "net/http"

type (
	response struct {
		ID        string         `json:"id"`
		Object    string         `json:"object"`
		CreatedAt int            `json:"created_at"`
		Model     string         `json:"model"`
		Status    string         `json:"status"`
		Output    []responseItem `json:"output,omitzero"`
		Usage     responseUsage  `json:"usage,omitzero"`
	}
	responseItem struct {
		Type      string         `json:"type"`
		ID        string         `json:"id"`
		Status    string         `json:"status,omitempty"`
		Role      string         `json:"role,omitempty"`
		Content   []responsePart `json:"content,omitzero"`
		CallID    string         `json:"call_id,omitempty"`
		Name      string         `json:"name,omitempty"`
		Namespace string         `json:"namespace,omitempty"`
		Arguments *string        `json:"arguments,omitempty"`
		Input     string         `json:"input,omitempty"`
	}
	responsePart struct {
		Type        string      `json:"type"`
		Text        string      `json:"text"`
		Annotations [0]struct{} `json:"annotations"`
	}
	responseUsage struct {
		Input         int          `json:"input_tokens"`
		Output        int          `json:"output_tokens"`
		Total         int          `json:"total_tokens"`
		InputDetails  inputDetails `json:"input_tokens_details"`
		OutputDetails struct {
			Reasoning int `json:"reasoning_tokens"`
		} `json:"output_tokens_details"`
	}
	inputDetails struct {
		Cached int `json:"cached_tokens"`
	}
	responseEvent struct {
		Type         string       `json:"type"`
		Response     response     `json:"response,omitzero"`
		OutputIndex  int          `json:"output_index"`
		ContentIndex int          `json:"content_index"`
		ItemID       string       `json:"item_id"`
		Item         responseItem `json:"item,omitzero"`
		Part         responsePart `json:"part,omitzero"`
		Delta        *string      `json:"delta,omitempty"`
	}
)

// writeResponses always streams, as every CLI asks it to.
func writeResponses(w http.ResponseWriter, q conversation, a reply) {
	item := responseItem{ID: "item_" + a.id, CallID: "call_" + a.id, Name: a.tool.name, Namespace: a.tool.namespace}
	switch {
	case a.source != "":
		item.Type, item.Input = "custom_tool_call", a.source
	case a.tool.name != "":
		item.Type, item.Arguments = "function_call", new("")
	default:
		item = responseItem{Type: "message", ID: item.ID, Role: "assistant", Content: []responsePart{}}
	}
	send := func(event responseEvent) {
		event.ItemID = item.ID
		writeEvent(w, event.Type, encode(event))
	}
	r := response{ID: "resp_" + a.id, Object: "response", CreatedAt: 1, Model: q.model, Status: "in_progress"}
	send(responseEvent{Type: "response.created", Response: r})
	send(responseEvent{Type: "response.output_item.added", Item: item})
	switch item.Type {
	case "message":
		item.Content = []responsePart{{Type: "output_text", Text: a.text}}
		send(responseEvent{Type: "response.content_part.added", Part: responsePart{Type: "output_text"}})
		send(responseEvent{Type: "response.output_text.delta", Delta: &a.text})
	case "function_call":
		item.Arguments = new(string(a.args))
		send(responseEvent{Type: "response.function_call_arguments.delta", Delta: item.Arguments})
	}
	item.Status = "completed"
	send(responseEvent{Type: "response.output_item.done", Item: item})
	r.Status, r.Output = "completed", []responseItem{item}
	r.Usage = responseUsage{
		Input:        InputTokens,
		Output:       OutputTokens,
		Total:        InputTokens + OutputTokens,
		InputDetails: inputDetails{Cached: CachedTokens},
	}
	send(responseEvent{Type: "response.completed", Response: r})
}

type (
	completion struct {
		ID      string       `json:"id"`
		Object  string       `json:"object"`
		Created int          `json:"created"`
		Model   string       `json:"model"`
		Choices []chatChoice `json:"choices"`
		Usage   chatUsage    `json:"usage"`
	}
	chatChoice struct {
		Index        int         `json:"index"`
		FinishReason string      `json:"finish_reason"`
		Message      chatMessage `json:"message,omitzero"`
		Delta        chatMessage `json:"delta,omitzero"`
	}
	chatMessage struct {
		Role      string     `json:"role"`
		Content   string     `json:"content"`
		ToolCalls []chatCall `json:"tool_calls,omitempty"`
	}
	chatCall struct {
		Index    int          `json:"index"`
		ID       string       `json:"id"`
		Type     string       `json:"type"`
		Function chatFunction `json:"function"`
	}
	chatFunction struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	}
	chatUsage struct {
		Prompt     int          `json:"prompt_tokens"`
		Completion int          `json:"completion_tokens"`
		Total      int          `json:"total_tokens"`
		Details    inputDetails `json:"prompt_tokens_details"`
	}
)

func writeChat(w http.ResponseWriter, q conversation, a reply) {
	m, stop := chatMessage{Role: "assistant", Content: a.text}, "stop"
	if a.tool.name != "" {
		stop = "tool_calls"
		m.ToolCalls = []chatCall{
			{
				ID:       "call_" + a.id,
				Type:     "function",
				Function: chatFunction{Name: a.tool.name, Arguments: string(a.args)},
			},
		}
	}
	c := completion{
		ID:      "chatcmpl-" + a.id,
		Created: 1,
		Model:   q.model,
		Usage: chatUsage{
			Prompt:     InputTokens,
			Completion: OutputTokens,
			Total:      InputTokens + OutputTokens,
			Details:    inputDetails{Cached: CachedTokens},
		},
	}
	if !q.stream {
		c.Object, c.Choices = "chat.completion", []chatChoice{{FinishReason: stop, Message: m}}
		writeJSON(w, http.StatusOK, c)
		return
	}
	c.Object, c.Choices = "chat.completion.chunk", []chatChoice{{FinishReason: stop, Delta: m}}
	writeEvent(w, "", encode(c))
	writeEvent(w, "", []byte("[DONE]"))
}
