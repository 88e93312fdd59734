package cli

import (
	"context"

	"github.com/landrail/landrail/internal/app/landing"
	"github.com/landrail/landrail/internal/app/review"
)

// unsentWarnings has a line for the person if accepting the run would leave drafts of comments behind.
func (s *session) unsentWarnings(ctx context.Context, id string) []string {
	switch unsent, err := s.app.Review.Unsent(ctx, id); {
	case err != nil:
		return []string{err.Error()}
	case unsent > 0:
		return []string{review.UnsentWarning(unsent)}
	}
	return nil
}

// mentionUnsent adds a notice to a queue's report, which may be nil, for each of its runs that has drafts.
func (s *session) mentionUnsent(ctx context.Context, result *landing.QueueReport) *landing.QueueReport {
	if result == nil {
		return nil
	}
	for _, queued := range result.Runs {
		for _, warning := range s.unsentWarnings(context.WithoutCancel(ctx), queued.ID) {
			result.Notices = append(result.Notices, "#"+queued.ID+": "+warning)
		}
	}
	return result
}
