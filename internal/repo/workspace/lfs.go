package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/repo/git"
)

// maxLargeFiles bounds the LFS content of one repository's copy, which the
// store, the sandbox's git and two checkouts each hold.
const maxLargeFiles = 1 << 30

// largeFiles returns the content for those of the LFS files that are pointers
// to an object on this machine. It runs no git-lfs, so nothing is downloaded.
func (d treeConverter) largeFiles(ctx context.Context, files []entry) ([]entry, error) {
	storage := cmp.Or(d.Conversion.LFSStorage, "lfs")
	if !filepath.IsAbs(storage) {
		storage = filepath.Join(d.common, storage)
	}
	var found []entry
	var objects, missing, large []string
	err := eachBlob(ctx, d.store, files, func(e entry, _ int64, content io.Reader) error {
		pointer, ok, err := git.ReadPointer(content)
		if !ok {
			return err
		}
		object := filepath.Join(storage, "objects", pointer.OID[:2], pointer.OID[2:4], pointer.OID)
		switch {
		case pointer.Size > maxLargeFiles-d.LargeBytes:
			large = append(large, d.prefix+e.Path)
		case !holds(object, pointer):
			missing, d.Awaited = append(missing, d.prefix+e.Path), append(d.Awaited, object)
		default:
			found = append(found, e)
			objects = append(objects, git.Quote(object))
			d.LargeBytes += pointer.Size
		}
		return nil
	})
	if len(missing) > 0 {
		d.warn(
			"agents and checks see LFS pointers for %s, whose content is not on this machine; "+
				"`git lfs pull` fetches it",
			summarize(missing),
		)
	}
	if len(large) > 0 {
		d.warn(
			"agents and checks see LFS pointers for %s, since a copy holds at most 1 GiB of LFS content; "+
				"`exclude` what they do not need",
			summarize(large),
		)
	}
	if err != nil || len(found) == 0 {
		return nil, err
	}
	ids, err := d.store.Config("core.looseCompression=0").
		Stdin(git.Terminated(objects, "\n")).
		Line(ctx, "hash-object", "-w", "--no-filters", "--stdin-paths")
	if err != nil {
		return nil, err
	}
	pointers := map[string]string{}
	maps.Copy(pointers, d.Pointers)
	for i, id := range strings.Fields(ids) {
		pointers[id], found[i].ID = found[i].ID, id
	}
	d.Pointers = pointers
	return found, nil
}

// holds reports whether file has the very content that pointer names.
func holds(file string, pointer git.Pointer) bool {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() != pointer.Size {
		return false
	}
	content, err := os.Open(file)
	if err != nil {
		return false
	}
	defer content.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, content)
	return err == nil && fmt.Sprintf("%x", sum.Sum(nil)) == pointer.OID
}
