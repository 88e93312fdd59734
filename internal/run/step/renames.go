package step

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// An overlay that no root has mounted cannot rename a folder that was there at the start. A copy
// can, but takes time in proportion to its size. So a repository gets copies once it has needed one.

// refusedRename matches a line in which a program reports that error.
var refusedRename = lazyregexp.New(`(?im)^.*(?:EXDEV|cross-device link).*$`)

// runRenaming is runAsCheck, but runs a command again on a copy if it has failed to rename a folder.
// Its Stdout and Stderr may get the output of both tries.
func (p *Performer) runRenaming(
	ctx context.Context,
	access run.Access,
	spec sandbox.Spec,
) (exit int, denied []string, err error) {
	tail, watched := proc.NewTail(evidenceLimit), spec
	watched.Stderr = io.MultiWriter(spec.Stderr, tail)
	if spec.Stdout == spec.Stderr {
		watched.Stdout = watched.Stderr
	}
	exit, denied, err = p.runAsCheck(ctx, access, watched)
	if err != nil || exit == 0 {
		return exit, denied, err
	}
	refusals := strings.Join(refusedRename().FindAllString(tail.String(), -1), "\n")
	learnt := false
	for _, m := range p.withCopies(spec.Mounts) {
		// The checkout is meant unless the line says otherwise, and a dependency folder only if it is named.
		named := proc.Within(m.Target, spec.Dir) || strings.Contains(refusals, filepath.Base(m.Target)+"/")
		if refusals != "" && named && p.canCopy(m) && !m.Copy {
			if err := privatefs.WriteFile(p.copyMarker(m), nil); err != nil {
				return 0, nil, err
			}
			learnt = true
		}
	}
	if !learnt {
		return exit, denied, nil
	}
	if err := forgetTests(ctx); err != nil {
		return 0, nil, err
	}
	fmt.Fprint(spec.Stderr, "\n[landrail runs this again on a copy of the files, in which a folder can be renamed]\n")
	return p.runAsCheck(ctx, access, spec)
}

// withCopies asks for a copy of each folder that has needed one.
func (p *Performer) withCopies(mounts []sandbox.Mount) []sandbox.Mount {
	mounts = slices.Clone(mounts)
	for i, m := range mounts {
		if p.canCopy(m) {
			_, err := os.Stat(p.copyMarker(m))
			mounts[i].Copy = err == nil
		}
	}
	return mounts
}

func (p *Performer) canCopy(m sandbox.Mount) bool {
	return m.Access == sandbox.Throwaway && len(m.Layers) == 0 && proc.Within(p.deps.Repo.Root(), m.Target)
}

// copyMarker is the file whose presence says that checks get a copy of a mount.
func (p *Performer) copyMarker(m sandbox.Mount) string {
	return filepath.Join(p.toolchainCache(), "copies", fmt.Sprintf("%x", sha256.Sum256([]byte(m.Target))))
}
