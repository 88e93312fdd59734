package notify

import (
	"fmt"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/base/safetext"
)

const (
	// deliveredText bounds each text of a Result, in bytes.
	deliveredText = 16 << 10
	// A delivery has deliveryTries, the second after deliveryBackoff and each later one after twice as long.
	deliveryTries   = 3
	deliveryBackoff = time.Second
)

// A Result is what a channel is told of a scheduled task or run.
type Result struct {
	// Schema is `landrail.delivery/v1`.
	Schema string `json:"schema"`
	// Text is the result in one line, for a chat.
	Text string `json:"text"`
	// OK is true if the work succeeded.
	OK bool `json:"ok"`
	// Schedule is the name of the schedule.
	Schedule string `json:"schedule"`
	// Tick is the time of the tick.
	Tick time.Time `json:"tick"`
	// ID is the id of the workflow or the run.
	ID string `json:"id,omitempty"`
	// Task is the id of the task.
	Task string `json:"task_id,omitempty"`
	// To is the manifest's `delivery.to`.
	To string `json:"to,omitempty"`
	// State is how the task or the run ended.
	State string `json:"state"`
	// Assurance is how much the checks prove about a run's candidate.
	Assurance string `json:"assurance,omitempty"`
	// Next is the command to type next.
	Next string `json:"next,omitempty"`

	// Error is the reason for a failure.
	Error *fault.Error `json:"error,omitempty"`
	// Attempts is the number of times that the task was tried.
	Attempts int `json:"attempts,omitempty"`
	// ExitCode is the exit status of the task's command.
	ExitCode *int `json:"exit_code,omitempty"`
	// Stdout is the start of the redacted standard output.
	Stdout string `json:"stdout,omitempty"`
	// Stderr is the start of the redacted standard error.
	Stderr string `json:"stderr,omitempty"`
	// Truncated is true if the output was cut.
	Truncated bool `json:"truncated,omitempty"`
}

// outgoing is r as it leaves: complete, redacted and bounded.
func (r Result) outgoing(redactor *redact.Redactor) Result {
	fit := func(text string) string {
		text = redactor.String(text)
		if len(text) > deliveredText {
			text, r.Truncated = strings.ToValidUTF8(text[:deliveredText], ""), true
		}
		return text
	}
	r.Schema, r.Stdout, r.Stderr = "landrail.delivery/v1", fit(r.Stdout), fit(r.Stderr)
	r.Text = safetext.Line(
		strings.Join(strings.Fields(fmt.Sprintf("%s: %s %s %s", r.Schedule, r.ID, r.Task, r.State)), " "),
	)
	if r.Assurance != "" {
		r.Text += ", " + r.Assurance
	}
	if why := r.Error; why != nil {
		r.Error, r.Next = &fault.Error{Code: why.Code, Message: fit(why.Message)}, fit(why.Next)
		r.Text += " (" + string(why.Code) + ")"
	}
	return r
}
