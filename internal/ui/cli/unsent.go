package cli

import (
	"context"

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
