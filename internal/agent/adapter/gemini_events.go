package adapter

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
)

// Gemini CLI's own exit statuses.
const geminiExitAuth, geminiExitTurns = 41, 53

// A geminiEvent is one line of Gemini CLI's stream-json output.
type geminiEvent struct {
	Type       string    `json:"type"`
	Model      string    `json:"model"`
	Role       string    `json:"role"`
	Content    string    `json:"content"`
	Tool       string    `json:"tool_name"`
	Parameters toolInput `json:"parameters"`
	Message    string    `json:"message"`

	// A result has the rest.
	Status string `json:"status"`
	Error  struct {
		Message string `json:"message"`
	} `json:"error"`
	Stats struct {
		Total  int64 `json:"total_tokens"` // with the thoughts, which are billed as output
		Input  int64 `json:"input_tokens"` // with the cached ones
		Cached int64 `json:"cached"`
		Output int64 `json:"output_tokens"`

		Models map[string]struct{} `json:"models"`
	} `json:"stats"`
}

type geminiReader struct {
	speech

	model   string
	trouble string // the last problem, if nothing has happened since
	result  *geminiEvent
}

func (r *geminiReader) Line(line []byte) bool {
	var event geminiEvent
	// A field whose type has changed is left empty; the others are still read.
	_ = json.Unmarshal(line, &event)
	switch {
	case event.Type == "init":
		r.model = event.Model
	case event.Type == "message" && event.Role == "assistant":
		r.trouble = ""
		r.add(event.Content)
	case event.Type == "tool_use":
		r.trouble = ""
		r.toolCall(event.Parameters.describe(event.Tool))
	case event.Type == "error":
		r.trouble = event.Message
		r.activity(event.Message)
	case event.Type == "result":
		r.result = &event
		r.activity(string(r.text))
	}
	return r.result != nil
}

func (r *geminiReader) Report(exit Exit) Report {
	report := Report{Model: r.model}
	if r.result == nil {
		report.Failure = unfinished(exit, r.trouble)
	} else {
		stats := r.result.Stats
		report.Usage = agent.Usage{
			Input:  stats.Input - stats.Cached,
			Cached: stats.Cached,
			Output: max(stats.Output, stats.Total-stats.Input),
		}
		if models := slices.Collect(maps.Keys(stats.Models)); len(models) == 1 {
			report.Model = models[0] // the first event may have had an alias
		}
		// A turn that was stopped for looping still ends in "success".
		if r.result.Status == "success" && r.trouble == "" {
			return r.answer(report)
		}
		report.Failure = geminiFailure(cmp.Or(r.result.Error.Message, r.trouble, "the result is not a success"), exit)
	}
	switch exit.Status {
	case geminiExitAuth:
		report.Failure.Class = agent.Auth
	case geminiExitTurns:
		report.Failure.Class = agent.TurnLimit
	}
	return report
}

// geminiFailure reads the HTTP status from the exit status, which is its low byte.
func geminiFailure(message string, exit Exit) *agent.Failure {
	status := exit.Status + 256
	failure := classifyStatus(status, message, exit.Now)
	if status == http.StatusTooManyRequests {
		// Every 429 speaks of a quota. The CLI tells them apart by the error's details.
		failure.Class = agent.RateLimit
		if strings.Contains(exit.Stderr, "TerminalQuotaError") || strings.Contains(message, "exhausted your") {
			failure.Class = agent.Quota
		}
	}
	return failure
}
