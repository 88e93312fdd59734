package adapter

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// A piEvent is one line of `pi --mode json`.
type piEvent struct {
	Type     string    `json:"type"`
	Tool     string    `json:"toolName"`
	Args     toolInput `json:"args"`
	Error    string    `json:"errorMessage"`
	Terminal *bool     `json:"isTerminal"` // false when omp will go on
	Message  piMessage `json:"message"`
}

type piMessage struct {
	Content []struct {
		Text string `json:"text"`
	} `json:"content"`
	Model      string `json:"model"`
	StopReason string `json:"stopReason"`
	Error      string `json:"errorMessage"`
	Usage      struct {
		Input      int64 `json:"input"`
		Output     int64 `json:"output"`
		CacheRead  int64 `json:"cacheRead"`
		CacheWrite int64 `json:"cacheWrite"`
		Cost       struct {
			Total float64 `json:"total"`
		} `json:"cost"`
	} `json:"usage"`
}

func (m piMessage) text() string {
	var text strings.Builder
	for _, block := range m.Content {
		text.WriteString(block.Text)
	}
	return text.String()
}

// piStatus finds the HTTP status that leads an error, or is the code in Google's body.
var piStatus = lazyregexp.New(`(?:^|"code\\*": ?)([45]\d\d)\b`)

type piReader struct {
	activity func(string)

	usage agent.Usage
	last  piMessage // of the last turn, once that has ended
	ended bool
}

// Line takes only a good end for the close, since pi may retry after a bad one.
func (r *piReader) Line(line []byte) bool {
	var event piEvent
	// A field whose type has changed is left empty; the others are still read.
	_ = json.Unmarshal(line, &event)
	switch event.Type {
	case "turn_start":
		r.last, r.ended = piMessage{Model: r.last.Model}, false
	case "tool_execution_start":
		r.activity(event.Args.describe(event.Tool))
	case "turn_end":
		r.last = event.Message
		usage := r.last.Usage
		r.usage.Input += usage.Input + usage.CacheWrite
		r.usage.Cached += usage.CacheRead
		r.usage.Output += usage.Output
		addCost(&r.usage, usage.Cost.Total)
		r.activity(r.last.text())
	case "auto_retry_start":
		r.activity("retrying after an API error: " + event.Error)
	case "agent_end":
		r.ended = event.Terminal == nil || *event.Terminal
	}
	return r.ended && r.last.StopReason == "stop"
}

// Report does not take exit status 0 for success: pi gives it after any API error.
func (r *piReader) Report(exit Exit) Report {
	report := Report{Model: r.last.Model, Usage: r.usage}
	if strings.Contains(exit.Stderr, "Using custom model id") {
		report.Usage.CostUSD = nil // it has used another model's prices
	}
	switch reason := r.last.StopReason; {
	// The closing event repeats the whole session, and may be too long to read.
	case reason == "stop" && (r.ended || exit.Status == 0):
		report.Answer = r.last.text()
	case reason == "error" || r.ended:
		status := 0
		if m := piStatus().FindStringSubmatch(r.last.Error); m != nil {
			status, _ = strconv.Atoi(m[1])
		}
		report.Failure = classifyStatus(status, cmp.Or(r.last.Error, "the last turn ended with "+reason), exit.Now)
	default:
		report.Failure = unfinished(exit, "")
	}
	return report
}
