package adapter

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/landrail/landrail/internal/agent"
)

// An opencodeEvent is one line of `opencode run --format json`.
type opencodeEvent struct {
	Type string `json:"type"`
	Part struct {
		Text  string `json:"text"`
		Tool  string `json:"tool"`
		State struct {
			Input toolInput `json:"input"`
		} `json:"state"`
		Reason string  `json:"reason"`
		Cost   float64 `json:"cost"`
		Tokens struct {
			Input     int64 `json:"input"`
			Output    int64 `json:"output"`
			Reasoning int64 `json:"reasoning"`
			Cache     struct {
				Read  int64 `json:"read"`
				Write int64 `json:"write"`
			} `json:"cache"`
		} `json:"tokens"`
	} `json:"part"`
	Error opencodeError `json:"error"`
}

type opencodeError struct {
	Name string `json:"name"`
	Data struct {
		Message string `json:"message"`
		Status  int    `json:"statusCode"`
		Body    string `json:"responseBody"`
	} `json:"data"`
}

type opencodeReader struct {
	activity func(string)

	usage agent.Usage
	// These are of the last step.
	answer, reason string
	failed         *opencodeError
}

// Line never says that the call is over. opencode has no closing event, and
// goes on after a step that only summarised a full context.
func (r *opencodeReader) Line(line []byte) bool {
	var event opencodeEvent
	// A field whose type has changed is left empty; the others are still read.
	_ = json.Unmarshal(line, &event)
	switch part := event.Part; event.Type {
	case "step_start":
		r.answer = ""
		r.reason = ""
		r.failed = nil
	case "text":
		if len(r.answer) < maxStdout {
			r.answer = strings.TrimPrefix(r.answer+"\n"+part.Text, "\n")
		}
		r.activity(part.Text)
	case "tool_use":
		r.activity(part.State.Input.describe(part.Tool))
	case "step_finish":
		r.reason = part.Reason
		r.usage.Input += part.Tokens.Input + part.Tokens.Cache.Write
		r.usage.Cached += part.Tokens.Cache.Read
		r.usage.Output += part.Tokens.Output + part.Tokens.Reasoning
		addCost(&r.usage, part.Cost)
	case "error":
		r.failed = &event.Error
	}
	return false
}

func (r *opencodeReader) Report(exit Exit) Report {
	report := Report{Usage: r.usage}
	switch {
	case r.failed != nil:
		data := r.failed.Data
		report.Failure = classifyStatus(data.Status, data.Message+"\n"+data.Body, exit.Now)
		report.Failure.Message = cmp.Or(data.Message, r.failed.Name)
		if r.failed.Name == "ProviderAuthError" {
			report.Failure.Class = agent.Auth
		}
	case r.reason == "stop":
		report.Answer = r.answer
	case r.reason != "":
		report.Failure = unfinished(exit, "the last step ended with "+r.reason)
	default:
		report.Failure = unfinished(exit, "")
	}
	return report
}
