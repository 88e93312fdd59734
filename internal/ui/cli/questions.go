package cli

import (
	"context"

	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/store/journal"
)

func (s *session) answer(ctx context.Context, id, choice string) error {
	question, err := s.app.Answer(ctx, id, choice)
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(struct {
			outcome
			Question journal.Question `json:"question"`
		}{outcome: success, Question: question})
	}
	s.stdout.line("%s %s: %s", question.ID, question.Answer, report.DescribeQuestion(question))
	return nil
}
