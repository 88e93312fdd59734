package step

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// checkoutForChecks adds the user's own files that checks_read names to a
// checkout. They are mounts, so no tree and no agent's sandbox ever has them.
func (p *Performer) checkoutForChecks(
	ctx context.Context,
	runID string,
	terms run.Terms,
	tree string,
	use toolchain.Use,
) ([]sandbox.Mount, error) {
	mounts, err := p.checkout(ctx, runID, terms, tree, use)
	if err != nil {
		return nil, err
	}
	names, contents, err := p.deps.Repo.ChecksRead(ctx, terms.View)
	for _, content := range contents {
		p.deps.Redactor.Add(redact.Lines(content)...)
	}
	for _, name := range names {
		file := filepath.Join(terms.Root, name)
		mounts = mountFile(mounts, file, file)
	}
	return mounts, err
}

// mountFile shows a file read-only at target, unless the checkout has something there or in the way.
func mountFile(mounts []sandbox.Mount, file, target string) []sandbox.Mount {
	for _, mount := range mounts {
		if !proc.Within(mount.Target, target) {
			continue
		}
		for at := target; at != mount.Target; at = filepath.Dir(at) {
			info, err := os.Lstat(filepath.Join(mount.Source, at[len(mount.Target):]))
			if !errors.Is(err, fs.ErrNotExist) && (err != nil || at == target || !info.IsDir()) {
				return mounts
			}
		}
	}
	return append(slices.Clip(mounts), sandbox.Mount{Source: file, Target: target})
}
