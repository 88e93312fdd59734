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
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// checkoutForChecks returns a checkout with what only checks get: the files that checks_read names, and those that
// the person has allowed. Set-up gets no allowed fixture, since what it writes can reach an agent.
func (p *Performer) checkoutForChecks(
	ctx context.Context,
	runID string,
	terms run.Terms,
	tree string,
) ([]sandbox.Mount, error) {
	if err := p.acquire(ctx, runID, terms); err != nil {
		return nil, err
	}
	fixtures, err := p.allowedFixtures(ctx, terms)
	if err != nil {
		return nil, err
	}
	mounts, err := p.slot.Clean(ctx, tree, workspace.ForChecks, fixtures...)
	if err != nil {
		return nil, err
	}
	names, contents, err := p.deps.Repo.ChecksRead(ctx, terms.View)
	if err != nil {
		return nil, err
	}
	for _, content := range contents {
		p.deps.Redactor.Add(redact.Lines(content)...)
	}
	for _, name := range names {
		file := filepath.Join(terms.Root, name)
		mounts = mountFile(mounts, file, file)
	}
	return p.mountAllowed(runID, terms, mounts)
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
