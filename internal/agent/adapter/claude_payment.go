package adapter

import (
	"cmp"
	"fmt"
	"time"
)

// The variables from which Claude Code takes a bearer token.
const (
	claudeBearerVariable       = "ANTHROPIC_AUTH_TOKEN"
	claudeSubscriptionVariable = "CLAUDE_CODE_OAUTH_TOKEN"
)

// claudeRefusals is how often Claude Code may try a refused credential again. By itself it does so for three minutes.
const claudeRefusals = 3

// claudePayment is the environment that says how the call is paid for. The
// variable that holds the placeholder decides which header and beta flags are sent.
func claudePayment(r Request) (env []string) {
	if r.Key != "" {
		env = append(env, cmp.Or(r.KeyVariable, "ANTHROPIC_API_KEY")+"="+r.Key)
	}
	if r.Probe {
		env = append(env, "CLAUDE_CODE_MAX_RETRIES=3")
	}
	if r.Local && r.Profile.Model != "" { // The server has none of the models that subagents would ask for.
		for _, family := range []string{"HAIKU", "SONNET", "OPUS"} {
			env = append(env, "ANTHROPIC_DEFAULT_"+family+"_MODEL="+r.Profile.Model)
		}
	}
	return env
}

// claudeRetry is the part of an event that announces another try of a request.
type claudeRetry struct {
	Attempt int   `json:"attempt"`
	Retries int   `json:"max_retries"`
	DelayMS int64 `json:"retry_delay_ms"`
	Status  int   `json:"error_status"`
}

// retry shows why the CLI waits, and gives up on a credential that is refused again and again.
func (r *claudeReader) retry(event claudeEvent) {
	reason := event.Error
	if event.Status != 0 {
		reason += fmt.Sprintf(" (HTTP %d)", event.Status)
	}
	r.trouble = "retrying after an API error: " + reason
	delay := (time.Duration(event.DelayMS) * time.Millisecond).Round(time.Second)
	r.activity(fmt.Sprintf("%s; retry %d of %d in %s", r.trouble, event.Attempt, event.Retries, delay))
	if event.Attempt == 1 || event.Error != "authentication_failed" {
		r.refusals = 0
	}
	if event.Error == "authentication_failed" {
		r.refusals++
	}
	if r.refusals > claudeRefusals {
		r.apiError, r.trouble = event.Error, "the vendor refused the credential: "+reason
	}
}
