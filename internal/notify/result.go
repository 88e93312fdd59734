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
	Schema   string    `json:"schema"`
	Text     string    `json:"text"` // one line, for a chat
	OK       bool      `json:"ok"`
	Schedule string    `json:"schedule"`
	Tick     time.Time `json:"tick"`
	ID       string    `json:"id,omitempty"` // of the workflow or run
	Task     string    `json:"task_id,omitempty"`
	To       string    `json:"to,omitempty"`
	State    string    `json:"state"`
	Next     string    `json:"next,omitempty"`

	Error     *fault.Error `json:"error,omitempty"`
	Attempts  int          `json:"attempts,omitempty"`
	ExitCode  *int         `json:"exit_code,omitempty"`
	Stdout    string       `json:"stdout,omitempty"`
	Stderr    string       `json:"stderr,omitempty"`
	Truncated bool         `json:"truncated,omitempty"`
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
	if why := r.Error; why != nil {
		r.Error, r.Next = &fault.Error{Code: why.Code, Message: fit(why.Message)}, fit(why.Next)
		r.Text += " (" + string(why.Code) + ")"
	}
	return r
}
