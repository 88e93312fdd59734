package step

import (
	"context"
	"io"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/run"
)

// findSecrets adds to the candidate the files whose content gains a known secret, and where each secret lies.
// The same pass finds the conflict markers.
func (p *Performer) findSecrets(ctx context.Context, terms run.Terms, candidate *run.Candidate) error {
	known := p.deps.Secrets
	paths, marked, err := p.searchAdded(ctx, terms, candidate.Tree, known)
	candidate.Markers = p.redactAll(marked)
	if err != nil || len(paths)+len(candidate.Secrets) == 0 {
		return err
	}
	// A variable's value that the project already holds, such as the password of a development database, may be copied.
	if held := p.deps.Repo.Holding(ctx, terms.Base.Tree, known.Guessed()); len(held) > 0 {
		known = known.Without(held...)
		if paths, _, err = p.searchAdded(ctx, terms, candidate.Tree, known); err != nil {
			return err
		}
	}
	for _, path := range paths {
		if shown := p.deps.Secrets.String(path); !slices.Contains(candidate.Secrets, shown) {
			candidate.Secrets = append(candidate.Secrets, shown)
		}
	}
	candidate.SecretSites, err = p.deps.Repo.LocateSecrets(
		ctx,
		terms.Base.Tree,
		candidate.Tree,
		known,
		func(path string) bool {
			return slices.Contains(candidate.Secrets, p.deps.Secrets.String(path))
		},
	)
	return err
}

// RecallSecrets makes known again each secret that a candidate of the run was
// refused for, whatever has become of the vault or the variable that held it.
func (p *Performer) RecallSecrets(ctx context.Context, state run.State) error {
	for _, change := range state.SecretChanges {
		// An interrupt must not keep a step from saving its edits.
		spellings, err := p.deps.Repo.ReadSecrets(context.WithoutCancel(ctx), change.From, change.To, change.Sites)
		if err != nil {
			return fault.New(fault.WrongState, "run %s was refused for a secret, which can no longer be identified  "+
				"because tree %s cannot be read, as when gc has removed it: %w", state.Run, run.Short(change.To), err).
				ThenDo(fault.VerbStatus.On(state.Run))
		}
		for _, spelling := range spellings {
			readings := redact.Readings(spelling)
			p.deps.Secrets.Add(readings...)
			p.deps.Redactor.Add(readings...)
		}
	}
	return nil
}

// searchAdded returns the files that gain a known secret, and those that gain a conflict marker.
func (p *Performer) searchAdded(
	ctx context.Context,
	terms run.Terms,
	tree string,
	known *redact.Redactor,
) (paths, marked []string, err error) {
	err = p.deps.Repo.Added(ctx, terms.Base.Tree, tree, func(path string, content io.Reader) error {
		var markers markerSearch
		found, err := known.Contains(io.TeeReader(content, &markers))
		if found {
			paths = append(paths, path)
		}
		if err == nil {
			_, err = io.Copy(&markers, content)
		}
		if markers.found {
			marked = append(marked, path)
		}
		return err
	})
	return paths, marked, err
}
