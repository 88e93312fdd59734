package history

import (
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
)

// Diff writes the patch from a run's base to its candidate, with known secrets
// redacted, and reports the run at that candidate.
func (svc *Service) Diff(ctx context.Context, id string, out io.Writer) (*report.Report, error) {
	state, err := svc.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	return svc.Report(state), svc.patch(ctx, state, state.Terms.Base.Tree, state.Candidate.Tree, out)
}

// Patch is Diff between any two trees that the run has had, so that what is
// shown stays one tree's even while the run moves on.
func (svc *Service) Patch(ctx context.Context, id, from, to string, out io.Writer) error {
	state, err := svc.Load(ctx, id)
	if err != nil {
		return err
	}
	return svc.patch(ctx, state, from, to, out)
}

// DiffTree is Diff for any tree that the run has had. tree may be abbreviated.
func (svc *Service) DiffTree(ctx context.Context, id, tree string, out io.Writer) (*report.Report, error) {
	state, err := svc.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	version, err := state.NamedVersion(tree)
	if err != nil {
		return nil, err
	}
	result := svc.Report(state)
	result.Base.Tree = version.Base.Tree
	result.Candidate = &report.Tree{Tree: version.Candidate.Tree, Files: version.Candidate.Files}
	return result, svc.patch(ctx, state, version.Base.Tree, version.Candidate.Tree, out)
}

func (svc *Service) patch(ctx context.Context, state run.State, from, to string, out io.Writer) error {
	if from == to {
		return nil
	}
	deps, agents, err := svc.StepDeps(ctx, state.Terms)
	if err != nil {
		return err
	}
	if err := step.New(deps).RecallSecrets(ctx, state); err != nil {
		return err
	}
	if excerpt, ok := out.(Excerpt); ok {
		err = excerpt.write(ctx, deps.Repo, agents.Secrets, state, from, to)
	} else {
		err = writePatch(ctx, deps.Repo, agents.Secrets, state.Run, from, to, out)
	}
	if done := state.Status == run.StatusLanded || state.Status == run.StatusRejected; done && proc.ExitCode(err) > 0 {
		err = fault.New(fault.WrongState,
			"run %s is %s, and its trees cannot be read, as when gc has removed them: %w",
			state.Run, state.Status, err).
			ThenDo(fault.VerbStatus.On(state.Run))
	}
	return err
}

// An ExactPatch is a destination for Diff and its like that gets the patch for
// git apply, binary files included, in place of the one for reading.
type ExactPatch struct{ io.Writer }

// writePatch writes the patch that out asks for, with no known secret in it.
func writePatch(
	ctx context.Context,
	repo *workspace.Repo,
	secrets *redact.Redactor,
	run, from, to string,
	out io.Writer,
) error {
	if _, exact := out.(ExactPatch); !exact {
		redacted := secrets.Writer(out)
		return errors.Join(repo.Diff(ctx, redacted, from, to), redacted.Close())
	}
	// A redacted patch would fail to apply or, worse, would write the mask into a file.
	return repo.Patch(ctx, out, from, to, func(path string, content io.Reader) error {
		if found, err := secrets.Contains(content); !found {
			return err
		}
		where := "a line of the patch"
		if path != "" {
			where = strconv.Quote(secrets.String(path))
		}
		return fault.New(fault.SecretInCandidate,
			"%s holds a known secret, which an exact patch cannot leave out", where).
			ThenDo(fault.VerbDiff.On(run))
	})
}
