package workspace

import (
	"cmp"
	"context"
	"io"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo/patch"
)

// Patch writes the exact patch from one tree to another, which git apply takes
// in both directions. All that it holds is first given to vet, as Added would
// give it: each version of a binary file, and then the text of the rest with no
// path. An error from vet is returned as it is, and nothing is written.
func (r *Repo) Patch(
	ctx context.Context,
	w io.Writer,
	from, to string,
	vet func(path string, content io.Reader) error,
) error {
	if _, _, settings, err := r.forReading(ctx, from, to); err != nil {
		return err
	} else if len(settings) > 0 {
		return fault.New(fault.SecretInCandidate,
			"the change edits %s, whose credentials an exact patch cannot leave out", summarize(settings)).
			Then("landrail diff")
	}
	all, err := r.count(ctx, from, to)
	if err != nil {
		return err
	}
	pairs := binaryPairs(all)
	if err := r.eachSearchable(ctx, sides(pairs), vet); err != nil {
		return err
	}
	text, textWriter := io.Pipe()
	go func() { textWriter.CloseWithError(r.textPatch(ctx, textWriter, from, to, pairs)) }()
	err = vet("", withoutNULs{in: text})
	if _, failure := io.Copy(io.Discard, text); err != nil || failure != nil { // which waits for git
		return cmp.Or(err, failure)
	}
	// Where a file changes its type, the deletion must come before the creation.
	var deletions, others []filePair
	for _, pair := range pairs {
		if pair.after.Mode == modeAbsent {
			deletions = append(deletions, pair)
		} else {
			others = append(others, pair)
		}
	}
	if err := r.binaryPatch(ctx, w, deletions); err != nil {
		return err
	}
	if err := r.textPatch(ctx, w, from, to, pairs); err != nil {
		return err
	}
	return r.binaryPatch(ctx, w, others)
}

func (r *Repo) binaryPatch(ctx context.Context, w io.Writer, pairs []filePair) error {
	for _, pair := range pairs {
		if _, err := io.WriteString(w, pair.header()); err != nil {
			return err
		}
		if pair.sameContent() {
			continue
		}
		if _, err := io.WriteString(w, "GIT binary patch\n"); err != nil {
			return err
		}
		for _, side := range []entry{pair.after, pair.before} {
			if err := r.literal(ctx, w, side); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Repo) literal(ctx context.Context, w io.Writer, side entry) error {
	if side.Mode == modeAbsent {
		return patch.WriteLiteral(w, 0, nil)
	}
	return eachBlob(ctx, r.store, []entry{side}, func(_ entry, size int64, content io.Reader) error {
		return patch.WriteLiteral(w, size, content)
	})
}
