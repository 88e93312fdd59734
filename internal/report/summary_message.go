package report

import (
	"strings"

	"github.com/landrail/landrail/internal/run"
)

// MayReword reports whether the run has a commit message that the person could edit now.
func (r *Report) MayReword() bool {
	return r.hasMessage() && !r.State.AtWork() && r.State != run.StatusRejected
}

// hasMessage reports whether the candidate could still become a commit.
func (r *Report) hasMessage() bool {
	return r.Candidate != nil && r.Candidate.Message != "" && !r.Base.Dirty && r.State != run.StatusLanded
}

// messageRows show all of the commit message, since acceptance covers it.
func (r *Report) messageRows() []Row {
	if !r.hasMessage() {
		return nil
	}
	subject, body, _ := strings.Cut(r.Candidate.Message, "\n")
	rows := []Row{{Label: "commit", Text: subject, Quote: strings.TrimSpace(body)}}
	if refusal := r.Candidate.MessageRefusal; refusal != "" && !strings.Contains(r.Message, refusal) {
		rows = append(rows, Row{Severity: Bad, Lead: Bad.Mark(), Text: "a hook refused this message", Quote: refusal})
	}
	for _, unrun := range r.Candidate.UnrunHooks {
		rows = append(rows, Row{Severity: Warning, Lead: Warning.Mark(), Text: unrun})
	}
	return rows
}
