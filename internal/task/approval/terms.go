package approval

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/manifest"
)

const (
	defaultLife = time.Hour
	// longestLife keeps every limit within a Duration.
	longestLife = 100 * 365 * 24 * 60 * 60
)

// Terms are what a task demands of any grant for it.
type Terms struct {
	Risk  string `json:"risk_level"`
	Scope string `json:"approver_scope,omitempty"`
	// TimeoutS caps the life of a grant, and of a request in the inbox; 0 is no cap.
	TimeoutS int  `json:"timeout_s,omitempty"`
	Justify  bool `json:"require_justification,omitempty"`
}

// TermsOf joins a task's approval block with its identity's escalation constraints.
func TermsOf(t manifest.Task) (Terms, error) {
	terms := Terms{
		Risk:     cmp.Or(t.Approval.RiskLevel, "medium"),
		Scope:    t.Approval.ApproverScope,
		TimeoutS: min(t.Approval.TimeoutS, longestLife),
	}
	if t.Identity == nil {
		return terms, nil
	}
	constraints := t.Identity.Trust.Constraints
	terms.Justify = constraints.RequireJustification
	if text := constraints.EscalationTimeout; text != "" {
		seconds := parseSeconds(text)
		if seconds < 1 {
			return terms, fault.New(fault.InvalidInput,
				"task %s has the escalation_timeout %q, which is not a time such as 90s, 30m or PT1H", t.ID, text).
				Then("correct trust.constraints.escalation_timeout")
		}
		terms.TimeoutS = min(cmp.Or(terms.TimeoutS, longestLife), seconds)
	}
	return terms, nil
}

// parseSeconds reads 300, 5m or ISO 8601's PT5M, and gives 0 for anything else.
func parseSeconds(text string) int {
	if seconds, err := strconv.Atoi(text); err == nil {
		return seconds
	}
	duration, _ := time.ParseDuration(strings.TrimPrefix(strings.ToLower(text), "pt"))
	return int(duration.Seconds())
}

// life is how long a grant lasts, when its approver asks for that many seconds or for 0.
func (t Terms) life(seconds int) (time.Duration, error) {
	if longest := cmp.Or(t.TimeoutS, longestLife); seconds < 0 || seconds > longest {
		return 0, fault.New(fault.InvalidInput,
			"an approval of this task lasts from 1 to %d seconds, not %d", longest, seconds).
			Then("leave out --ttl-s, or lower it")
	}
	return cmp.Or(time.Duration(cmp.Or(seconds, t.TimeoutS))*time.Second, defaultLife), nil
}

// admit holds a statement to the terms, when it is signed and again when it is used.
func (t Terms) admit(s Statement) error {
	switch {
	case !inScope(t.Scope, s.Approver):
		return fault.New(fault.ApprovalScopeMismatch,
			"only %s may approve task %s, and %s is not that", t.Scope, s.Task, s.Approver).
			Then("have them approve it; your own name is signing.principal in your config.yaml")
	case t.TimeoutS > 0 && s.ExpiresAt.Sub(s.GrantedAt) > time.Duration(t.TimeoutS)*time.Second:
		return fault.New(fault.ApprovalScopeMismatch,
			"the approval lasts longer than the %d seconds that task %s allows", t.TimeoutS, s.Task).
			Then("landrail task approvals")
	case t.Justify && strings.TrimSpace(s.Reason) == "":
		return fault.New(fault.InvalidInput, "an approval of task %s needs a justification", s.Task).
			Then("add --reason TEXT")
	}
	return nil
}

func inScope(scope, approver string) bool {
	switch kind, name, _ := strings.Cut(scope, ":"); {
	case scope == "":
		return true
	case name != "" && (kind == "principal" || kind == "user" || kind == "exact"):
		return approver == name
	case name != "" && kind == "domain":
		at := strings.LastIndex(approver, "@")
		return at >= 0 && strings.EqualFold(approver[at+1:], name)
	}
	return approver == scope
}
