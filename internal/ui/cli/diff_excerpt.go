package cli

import (
	"context"
	"io"
	"strings"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/report"
)

// excerptOf limits a diff to some paths, or to its numbers of lines.
func excerptOf(diff diffFunc, paths []string, stat bool) diffFunc {
	return func(ctx context.Context, id string, out io.Writer) (*report.Report, error) {
		result, err := diff(ctx, id, history.Excerpt{Writer: out, Paths: typedPaths(paths), Stat: stat})
		if result != nil {
			result.Excerpted = true
		}
		return result, err
	}
}

// pageDiff is printDiff through the pager, if stdout is a terminal.
func (s *session) pageDiff(ctx context.Context, diff diffFunc, id string) error {
	if s.stdout.terminal == nil {
		return s.printDiff(ctx, s.stdout, diff, id)
	}
	var patch strings.Builder
	err := s.printDiff(ctx, &screen{Writer: &patch, colour: s.stdout.colour}, diff, id)
	if err != nil || patch.Len() == 0 {
		return err
	}
	return s.app.History.Page(ctx, typedPaths(nil).Dir, patch.String(), s.stdout.terminal)
}
