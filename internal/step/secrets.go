package step

import (
	"context"
	"io"
	"slices"

	"github.com/landrail/landrail/internal/loop"
	"github.com/landrail/landrail/internal/redact"
)

// findSecrets adds to the candidate the files whose content gains a known secret.
func (p *Performer) findSecrets(ctx context.Context, terms loop.Terms, candidate *loop.Candidate) error {
	known := p.Secrets
	paths, err := p.gainingSecrets(ctx, terms, candidate.Tree, known)
	if err != nil || len(paths)+len(candidate.Secrets) == 0 {
		return err
	}
	// A variable's value that the project already holds, such as the password of a development database, may be copied.
	if held := p.Repo.Holding(ctx, terms.Base.Tree, known.Guessed()); len(held) > 0 {
		known = known.Without(held...)
		if paths, err = p.gainingSecrets(ctx, terms, candidate.Tree, known); err != nil {
			return err
		}
	}
	for _, path := range paths {
		if shown := p.Secrets.String(path); !slices.Contains(candidate.Secrets, shown) {
			candidate.Secrets = append(candidate.Secrets, shown)
		}
	}
	return nil
}

func (p *Performer) gainingSecrets(ctx context.Context, terms loop.Terms, tree string, known *redact.Redactor) (paths []string, err error) {
	err = p.Repo.Added(ctx, terms.Base.Tree, tree, func(path string, content io.Reader) error {
		found, err := known.Contains(content)
		if found {
			paths = append(paths, path)
		}
		return err
	})
	return paths, err
}
