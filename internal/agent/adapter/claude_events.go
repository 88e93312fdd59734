package adapter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/agent"
)

// A claudeEvent is one line of Claude Code's stream-json output.
type claudeEvent struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Model   string `json:"model"`
	Error   string `json:"error"` // the class of an API error
	claudeRetry

	Message struct {
		ID      string `json:"id"`
		Content []struct {
			Text  string `json:"text"`
			Name  string `json:"name"`
			Input struct {
				Command     string `json:"command"`
				FilePath    string `json:"file_path"`
				Pattern     string `json:"pattern"`
				Description string `json:"description"`
			} `json:"input"`
		} `json:"content"`
		Usage claudeUsage `json:"usage"`
	} `json:"message"`

	RateLimit struct {
		Status         string `json:"status"`
		ResetsAt       int64  `json:"resetsAt"`
		IsUsingOverage bool   `json:"isUsingOverage"`
	} `json:"rate_limit_info"`

	// A result has the rest.
	IsError        *bool       `json:"is_error"`
	Result         string      `json:"result"`
	Errors         []string    `json:"errors"`
	APIErrorStatus int         `json:"api_error_status"`
	CostUSD        *float64    `json:"total_cost_usd"`
	Usage          claudeUsage `json:"usage"`
	// Unlike Usage, this has the subagents' turns and one that broke a budget.
	ModelUsage map[string]struct {
		Input      int64 `json:"inputTokens"`
		CacheWrite int64 `json:"cacheCreationInputTokens"`
		CacheRead  int64 `json:"cacheReadInputTokens"`
		Output     int64 `json:"outputTokens"`
	} `json:"modelUsage"`
	Denials []struct {
		Tool string `json:"tool_name"`
	} `json:"permission_denials"`
}

type claudeUsage struct {
	Input      int64 `json:"input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

func (u claudeUsage) addTo(total *agent.Usage) {
	total.Input += u.Input + u.CacheWrite
	total.Cached += u.CacheRead
	total.Output += u.Output
}

type claudeReader struct {
	activity func(string)

	model     string
	messageID string      // of the last message counted; each block repeats its usage
	soFar     agent.Usage // for a call that ends without a result
	apiError  string      // the class of the last message, if that was an error
	trouble   string
	refusals  int  // of the credential, in a row
	spent     bool // the plan's allowance
	resetsAt  int64
	result    *claudeEvent
}

func (r *claudeReader) Line(line []byte) bool {
	var event claudeEvent
	// A field whose type has changed is left empty; the others are still read.
	_ = json.Unmarshal(line, &event)
	switch {
	case event.Type == "system" && event.Subtype == "init":
		r.model = event.Model
	case event.Type == "system" && event.Subtype == "api_retry":
		r.retry(event)
	case event.Type == "rate_limit_event":
		r.spent = event.RateLimit.Status == "rejected" && !event.RateLimit.IsUsingOverage
		r.resetsAt = event.RateLimit.ResetsAt
	case event.Type == "assistant":
		r.message(event)
	case event.Type == "result":
		r.result = &event
	}
	return r.result != nil || r.refusals > claudeRefusals
}

func (r *claudeReader) message(event claudeEvent) {
	r.apiError, r.trouble = event.Error, ""
	if event.Message.ID != r.messageID {
		r.messageID = event.Message.ID
		event.Message.Usage.addTo(&r.soFar)
	}
	for _, block := range event.Message.Content {
		if input := block.Input; block.Name != "" {
			r.activity(block.Name + " " + cmp.Or(input.Command, input.FilePath, input.Pattern, input.Description))
		} else {
			r.activity(block.Text)
		}
	}
}

func (r *claudeReader) Report(exit Exit) Report {
	result := r.result
	if result == nil {
		return Report{Model: r.model, Usage: r.soFar, Failure: r.refine(unfinished(exit, r.trouble), 0)}
	}
	report := Report{Model: r.model, Usage: agent.Usage{CostUSD: result.CostUSD}}
	for _, usage := range result.ModelUsage {
		claudeUsage(usage).addTo(&report.Usage)
	}
	if len(result.ModelUsage) == 0 {
		result.Usage.addTo(&report.Usage)
	}
	if len(result.Denials) > 0 {
		report.Warnings = []string{
			fmt.Sprintf(
				"Claude Code refused %d of its own tool calls, the first to %s",
				len(result.Denials),
				result.Denials[0].Tool,
			),
		}
	}
	// The subtype of an API error is "success" too.
	if result.Subtype == "success" && result.IsError != nil && !*result.IsError {
		report.Answer = result.Result
		return report
	}
	message := cmp.Or(strings.Join(result.Errors, "; "), result.Result, "the result is not a success: "+result.Subtype)
	report.Failure = r.refine(classify(message, exit.Now), result.APIErrorStatus)
	if strings.HasPrefix(result.Subtype, "error_max_") {
		report.Failure.Class = agent.TurnLimit
	}
	return report
}

// refine lets the structured fields overrule what the words suggested.
func (r *claudeReader) refine(failure *agent.Failure, status int) *agent.Failure {
	switch {
	case r.spent:
		failure.Class = agent.Quota
		failure.ResetsAt = cmp.Or(plausible(time.Unix(r.resetsAt, 0)), failure.ResetsAt)
	case r.apiError == "billing_error":
		failure.Class = agent.Quota
	case r.apiError == "authentication_failed", status == http.StatusUnauthorized:
		failure.Class = agent.Auth
	case r.apiError == "rate_limit", status == http.StatusTooManyRequests:
		// A spent plan is a 429 as well, and only the words may say so.
		if failure.Class != agent.Quota {
			failure.Class = agent.RateLimit
		}
	case r.apiError == "server_error", status >= http.StatusInternalServerError:
		failure.Class = agent.Unavailable
	}
	return failure
}
