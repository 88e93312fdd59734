package cli

import (
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/store/journal"
)

func (s *session) printAnswered(question journal.Question) error {
	if s.json {
		return s.printJSON(struct {
			outcome
			Question journal.Question `json:"question"`
		}{outcome: success, Question: question})
	}
	s.stdout.line("%s %s: %s", question.ID, question.Answer, report.DescribeQuestion(question))
	return nil
}
