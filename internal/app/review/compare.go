package review

import (
	"context"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/repo/patch"
	"github.com/landrail/landrail/internal/run"
)

// A comparer compares the trees of one run, each pair once. It sees only what a diff shows, so it knows no secret.
type comparer struct {
	svc   *Service
	state run.State
	known map[Trees]comparison
}

// A comparison has the files that differ between two trees, or says why they cannot be compared.
type comparison struct {
	files []fileChange
	err   error
}

func (svc *Service) comparer(s run.State) *comparer {
	return &comparer{svc: svc, state: s, known: map[Trees]comparison{}}
}

func (c *comparer) compare(ctx context.Context, from, to string) comparison {
	result, known := c.known[Trees{From: from, To: to}]
	if known || from == to {
		return result
	}
	var text strings.Builder
	result.err = c.svc.History.Patch(ctx, c.state.Run, from, to, &text)
	for _, file := range patch.Parse(text.String()) {
		if file.Path != "" {
			result.files = append(result.files, newFileChange(file))
		}
	}
	c.known[Trees{From: from, To: to}] = result
	return result
}

// byOldPath returns the change to the file that has this path in the first tree.
func (c comparison) byOldPath(path string) (fileChange, bool) {
	at := slices.IndexFunc(c.files, func(f fileChange) bool { return f.oldPath == path })
	if at < 0 {
		return fileChange{File: patch.File{Path: path}, oldPath: path}, false
	}
	return c.files[at], true
}

// byPath returns the change to the file that a diff lists under this path.
func (c comparison) byPath(path string) (fileChange, bool) {
	at := slices.IndexFunc(c.files, func(f fileChange) bool { return f.Path == path })
	if at < 0 {
		return fileChange{}, false
	}
	return c.files[at], true
}
