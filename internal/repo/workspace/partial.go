package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/repo/git"
)

// partialMark is in the private folder once the store may lack files of a base.
const partialMark = "partial"

// fetchPartial handles a failed fetch. From a partial clone it copies what is
// there; elsewhere a missing object is damage, and the failure stands.
func (r *Repo) fetchPartial(ctx context.Context, wanted []string, failure error) error {
	packs, _ := os.ReadDir(filepath.Join(r.common, "objects", "pack")) // there may be none
	if !slices.ContainsFunc(packs, func(file os.DirEntry) bool { return strings.HasSuffix(file.Name(), ".promisor") }) {
		return failure
	}
	if err := privatefs.WriteFile(filepath.Join(r.dir, partialMark), nil); err != nil {
		return err
	}
	// Git would also skip a missing tree, but every tree is needed.
	if err := r.borrowing().Run(ctx, "ls-tree", "-r", "-d", wanted[0]); err != nil {
		return err
	}
	return pack(ctx, r.borrowing(), filepath.Join(r.Store(), "objects"), wanted, "--revs", "--missing=allow-any")
}

// lacking returns the ids of tree's files that the user's clone does not have.
// Those that it has gained since the tree was fetched are copied now.
func (r *Repo) lacking(ctx context.Context, tree string) (map[string]bool, error) {
	if !has(r.dir, partialMark) {
		return nil, nil
	}
	ours, err := missingObjects(ctx, r.store, tree)
	if err != nil || len(ours) == 0 {
		return nil, err
	}
	theirs, err := missingObjects(ctx, r.borrowing(), tree)
	var gained []string
	for id := range ours {
		if !theirs[id] {
			gained = append(gained, id)
		}
	}
	if err != nil || len(gained) == 0 {
		return theirs, err
	}
	return theirs, pack(ctx, r.borrowing(), filepath.Join(r.Store(), "objects"), gained)
}

func missingObjects(ctx context.Context, in git.Runner, tree string) (map[string]bool, error) {
	out, err := in.Line(ctx, "rev-list", "--objects", "--quiet", "--missing=print", tree)
	missing := map[string]bool{}
	for id := range strings.FieldsSeq(out) {
		missing[strings.TrimPrefix(id, "?")] = true
	}
	return missing, err
}
