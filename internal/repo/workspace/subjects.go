package workspace

import (
	"context"
	"strings"

	"github.com/landrail/landrail/internal/repo"
)

// RecentSubjects returns the subjects of the last few commits up to base, a line each. They
// only show the log's style, so a log that cannot be read gives "".
func (r *Repo) RecentSubjects(ctx context.Context, base repo.Base) string {
	if base.Commit == "" {
		return ""
	}
	subjects, err := r.user.Line(ctx, "rev-list", "--max-count=10", "--no-merges", "--encoding=UTF-8",
		"--format=%x00%<(120,trunc)%s", base.Commit, "--")
	if err != nil {
		return ""
	}
	var lines []string
	for line := range strings.Lines(subjects) {
		if subject, ok := strings.CutPrefix(line, "\x00"); ok {
			lines = append(lines, strings.TrimSpace(subject))
		}
	}
	return strings.Join(lines, "\n")
}
