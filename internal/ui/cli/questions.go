package cli

import (
	"context"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/store/journal"
)

// detailShown is how many bytes of a question a run's screens show. The inbox shows them all.
const detailShown = 2000

func printQuestion(out *screen, q journal.Question) {
	out.field("question", "%s", out.paint(ansi.Yellow, report.DescribeQuestion(q)))
	if len(q.Detail) <= detailShown {
		out.quote(q.Detail)
	} else {
		out.quote(strings.ToValidUTF8(q.Detail[:detailShown], "") + "…")
		out.field("", "that is only the start; `landrail inbox` shows all of it")
	}
	out.field("", "%s", q.Command())
}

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
