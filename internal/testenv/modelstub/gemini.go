package modelstub

import (
	"encoding/json"
	"net/http"
)

type (
	generation struct {
		ID         string      `json:"responseId"`
		Model      string      `json:"modelVersion"`
		Candidates []candidate `json:"candidates"`
		Usage      geminiUsage `json:"usageMetadata"`
	}
	candidate struct {
		Index        int           `json:"index"`
		FinishReason string        `json:"finishReason"`
		Content      geminiContent `json:"content"`
	}
	geminiContent struct {
		Role  string       `json:"role"`
		Parts []geminiPart `json:"parts"`
	}
	geminiPart struct {
		Text *string     `json:"text,omitempty"`
		Call *geminiCall `json:"functionCall,omitempty"`
	}
	geminiCall struct {
		ID   string          `json:"id"`
		Name string          `json:"name"`
		Args json.RawMessage `json:"args"`
	}
	geminiUsage struct {
		Prompt     int `json:"promptTokenCount"`
		Cached     int `json:"cachedContentTokenCount"`
		Candidates int `json:"candidatesTokenCount"`
		Total      int `json:"totalTokenCount"`
	}
)

func writeGemini(w http.ResponseWriter, q conversation, a reply) {
	part := geminiPart{Text: &a.text}
	if a.tool.name != "" {
		part = geminiPart{Call: &geminiCall{ID: a.id, Name: a.tool.name, Args: a.args}}
	}
	g := generation{
		ID:    a.id,
		Model: q.model,
		Candidates: []candidate{
			{FinishReason: "STOP", Content: geminiContent{Role: "model", Parts: []geminiPart{part}}},
		},
		Usage: geminiUsage{
			Prompt:     InputTokens,
			Cached:     CachedTokens,
			Candidates: OutputTokens,
			Total:      InputTokens + OutputTokens,
		},
	}
	if q.stream {
		writeEvent(w, "", encode(g))
	} else {
		writeJSON(w, http.StatusOK, g)
	}
}
