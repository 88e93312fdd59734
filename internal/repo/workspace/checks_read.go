package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
)

// maxChecksRead bounds the files that ChecksRead returns, since each becomes a mount.
const maxChecksRead = 500

// ChecksRead lists the ignored or excluded files of the user's checkout that are in no
// commit and that View.ChecksRead gives to checks. Symlinks are left out, since
// one could lead to any file of theirs. It also returns their contents for
// redaction, within the bounds of Withheld.
func (r *Repo) ChecksRead(ctx context.Context, view repo.View) (names []string, contents [][]byte, err error) {
	if len(view.ChecksRead) == 0 {
		return nil, nil, nil
	}
	within := []string{"--"}
	for _, pattern := range view.ChecksRead {
		if strings.ContainsAny(pattern, `*?[{\`) {
			pattern, _ = doublestar.SplitPattern(pattern)
		}
		within = append(within, ":(literal)"+pattern)
	}
	rules := exclude.New(view.Rules)
	for _, ignored := range [][]string{{"--ignored"}, nil} {
		err := r.user.Each(ctx, func(name string) {
			if (ignored != nil || rules.Excludes(name, false)) && config.Match(view.ChecksRead, name) &&
				!slices.ContainsFunc(view.Dependencies, func(dir string) bool { return under(dir, name) }) {
				names = append(names, name)
			}
		}, slices.Concat([]string{"ls-files", "-z", "--others", "--exclude-standard"}, ignored, within)...)
		if err != nil {
			return nil, nil, err
		}
	}
	if len(names) > maxChecksRead {
		return nil, nil, fault.New(fault.InvalidConfig,
			"checks_read matches %d files that are not committed, and the limit is %d", len(names), maxChecksRead).
			Then("narrow it in .landrail/config.yaml; `dependencies` provides a whole folder")
	}
	var regular []string
	room := int64(maxWithheld)
	for _, name := range names {
		file := filepath.Join(r.root, name)
		info, err := os.Lstat(file)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		regular = append(regular, name)
		if info.Size() <= min(maxFile, room) {
			content, err := os.ReadFile(file)
			if err != nil {
				return nil, nil, err
			}
			contents, room = append(contents, content), room-info.Size()
		}
	}
	return regular, contents, nil
}

// Ignored returns the outermost path at or above name that the user's git ignores, or "".
func (r *Repo) Ignored(ctx context.Context, name string) string {
	for above := range parents(name + "/") {
		if r.user.Run(ctx, "check-ignore", "--quiet", "--", "./"+above) == nil {
			return above
		}
	}
	return ""
}
