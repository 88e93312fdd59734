package modelstub

import (
	"encoding/json"
	"slices"
	"strings"
)

// A conversation is what a script needs to know of a request, in any API.
type conversation struct {
	model  string
	stream bool
	turns  []turn
	tools  []tool
}

type turn struct {
	user    string   // what the user wrote, if anything
	results []string // of tools
}

type tool struct {
	name, namespace string
	required        []string // arguments
}

// The wire types are the union of the four APIs' fields.
type (
	wireRequest struct {
		Model    string        `json:"model"`
		Stream   bool          `json:"stream"`
		Tools    []wireTool    `json:"tools"`
		Messages []wireMessage `json:"messages"`
		Input    []wireMessage `json:"input"`
		Contents []wireMessage `json:"contents"`
	}
	wireMessage struct {
		Type    string     `json:"type"`
		Role    string     `json:"role"`
		Content wireParts  `json:"content"`
		Parts   wireParts  `json:"parts"`
		Output  wireParts  `json:"output"`
		Tools   []wireTool `json:"tools"` // Codex may send its tools as an item
	}
	wireParts []wirePart
	wirePart  struct {
		Type             string          `json:"type"`
		Text             string          `json:"text"`
		Content          wireParts       `json:"content"`
		FunctionResponse json.RawMessage `json:"functionResponse"`
	}
	wireTool struct {
		Name         string     `json:"name"`
		Function     *wireTool  `json:"function"`
		Declarations []wireTool `json:"functionDeclarations"`
		Tools        []wireTool `json:"tools"` // of a namespace
		InputSchema  wireSchema `json:"input_schema"`
		Parameters   wireSchema `json:"parameters"`
		JSONSchema   wireSchema `json:"parametersJsonSchema"`
	}
	wireSchema struct {
		Required []string `json:"required"`
	}
)

// UnmarshalJSON takes a bare string for one part.
func (p *wireParts) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*p = wireParts{{}}
		return json.Unmarshal(data, &(*p)[0].Text)
	}
	return json.Unmarshal(data, (*[]wirePart)(p))
}

func parse(path string, body []byte) (conversation, error) {
	var wire wireRequest
	if err := json.Unmarshal(body, &wire); err != nil {
		return conversation{}, err
	}
	q := conversation{model: wire.Model, stream: wire.Stream}
	if _, rest, gemini := strings.Cut(path, "/models/"); gemini {
		q.model, rest, _ = strings.Cut(rest, ":")
		q.stream = rest == "streamGenerateContent"
	}
	q.addTools(wire.Tools, "")
	for _, message := range slices.Concat(wire.Messages, wire.Input, wire.Contents) {
		q.addTools(message.Tools, "")
		q.turns = append(q.turns, message.turn())
	}
	return q, nil
}

func (m wireMessage) turn() (t turn) {
	if m.Role == "tool" || strings.HasSuffix(m.Type, "_call_output") {
		t.results = append(t.results, slices.Concat(m.Content, m.Output).text())
	}
	if m.Role != "user" {
		return t
	}
	parts := slices.Concat(m.Content, m.Parts)
	for _, part := range parts {
		if part.Type == "tool_result" || part.FunctionResponse != nil {
			t.results = append(t.results, part.Content.text()+string(part.FunctionResponse))
		}
	}
	t.user = parts.text()
	return t
}

func (p wireParts) text() string {
	var text strings.Builder
	for _, part := range p {
		text.WriteString(part.Text)
	}
	return text.String()
}

func (q *conversation) addTools(tools []wireTool, namespace string) {
	for _, t := range tools {
		if t.Function != nil {
			t = *t.Function
		}
		q.addTools(t.Declarations, "")
		q.addTools(t.Tools, t.Name)
		if t.Name != "" && t.Tools == nil {
			required := slices.Concat(t.InputSchema.Required, t.Parameters.Required, t.JSONSchema.Required)
			q.tools = append(q.tools, tool{name: t.Name, namespace: namespace, required: required})
		}
	}
}

// find returns the tool of that name, or else one whose name ends so.
func (q conversation) find(name string) (found tool, offered bool) {
	found.name = name
	for _, t := range q.tools {
		if t.name == name {
			return t, true
		}
		if strings.HasSuffix(t.name, "_"+name) {
			found, offered = t, true
		}
	}
	return found, offered
}
