package step

import (
	"context"
	"io"

	"github.com/landrail/landrail/internal/loop"
)

// findSecrets adds to the candidate the files whose content gains a known secret.
func (p *Performer) findSecrets(ctx context.Context, terms loop.Terms, candidate *loop.Candidate) error {
	return p.Repo.Added(ctx, terms.Base.Tree, candidate.Tree, func(path string, content io.Reader) error {
		found, err := p.Secrets.Contains(content)
		if found {
			candidate.Secrets = append(candidate.Secrets, p.Secrets.String(path))
		}
		return err
	})
}
