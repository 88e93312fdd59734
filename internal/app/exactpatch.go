package app

import (
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/repo/workspace"
)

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
		return fault.New(fault.SecretInCandidate, "%s holds a known secret, which an exact patch cannot leave out", where).
			Then("landrail diff %s", run)
	})
}
