package workspace

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
)

const (
	// maxFile bounds ReadFile, and each file of Withheld.
	maxFile = 1 << 20
	// maxWithheld bounds the sum of Withheld.
	maxWithheld = 8 << 20
)

// ReadFile returns a regular file of the base, following symlinks that stay in
// the tree. It reports false for anything else, and for what view excludes.
func (r *Repo) ReadFile(
	ctx context.Context,
	base repo.Base,
	view repo.View,
	name string,
) (content []byte, found bool, err error) {
	surveyed, err := r.survey(ctx, base, view)
	if err != nil || !fs.ValidPath(name) || name == "." || strings.ContainsRune(name, 0) {
		return nil, false, err
	}
	if top, _, _ := strings.Cut(name, "/"); !slices.Contains(surveyed.Top, top) {
		return nil, false, nil
	}
	request := strings.NewReader(surveyed.Base.Visible + ":" + name + "\x00")
	err = r.store.Stdin(request).Read(ctx, func(out *bufio.Reader) error {
		header, err := out.ReadString('\n')
		if err != nil {
			return err
		}
		var size int
		if n, _ := fmt.Sscanf(header, "blob %d\n", &size); n == 0 {
			return nil // missing, dangling, outside the tree or a folder
		}
		if size > maxFile {
			return fault.New(fault.InvalidInput, "%s is larger than %d MiB", name, maxFile>>20).
				Then("shorten it, or list it in .landrailignore")
		}
		content, found = make([]byte, size), true
		_, err = io.ReadFull(out, content)
		return err
	}, "cat-file", "--batch=%(objecttype) %(objectsize)", "--follow-symlinks", "-z")
	return content, found && err == nil, err
}

// Withheld returns the contents of the excluded files that view exposes through
// ChecksRead, for redaction. It passes over a file of more than 1 MiB and stops
// at 8 MiB in all.
func (r *Repo) Withheld(ctx context.Context, base repo.Base, view repo.View) ([][]byte, error) {
	surveyed, err := r.survey(ctx, base, view)
	if err != nil {
		return nil, err
	}
	exposed := slices.DeleteFunc(
		surveyed.Base.Hidden,
		func(e entry) bool { return !config.Match(view.ChecksRead, e.Path) },
	)
	seen := map[string]bool{}
	exposed = slices.DeleteFunc(exposed, func(e entry) bool {
		again := seen[e.ID]
		seen[e.ID] = true
		return again || !strings.HasPrefix(e.Mode, "100")
	})
	var contents [][]byte
	room := int64(maxWithheld)
	err = eachBlob(ctx, r.borrowing(), exposed, func(_ entry, size int64, content io.Reader) error {
		if size > min(maxFile, room) {
			return nil
		}
		data, err := io.ReadAll(content)
		contents, room = append(contents, data), room-size
		return err
	})
	return contents, err
}
