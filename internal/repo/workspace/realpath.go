package workspace

import (
	"context"
	"io/fs"
	"path"
	"strings"

	"github.com/landrail/landrail/internal/repo"
)

// maxLinks is how many symlinks RealPath follows, as the kernel does.
const maxLinks = 40

// RealPath returns the name without symlinks of a file that ReadFile found.
func (r *Repo) RealPath(ctx context.Context, base repo.Base, view repo.View, name string) (string, error) {
	surveyed, err := r.survey(ctx, base, view)
	if err != nil {
		return "", err
	}
	resolved, rest := ".", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		if !fs.ValidPath(next) || links > maxLinks {
			return name, nil
		}
		rest = rest[1:]
		listed, err := r.store.Env("GIT_LITERAL_PATHSPECS=1").
			Fields(ctx, "ls-tree", "-z", surveyed.Base.Visible, "--", next)
		if err != nil {
			return "", err
		}
		if len(listed) != 1 || !strings.HasPrefix(listed[0], "120000 ") {
			resolved = next
			continue
		}
		target, err := r.store.Output(ctx, "cat-file", "blob", strings.Fields(listed[0])[2])
		if err != nil {
			return "", err
		}
		links, rest = links+1, append(strings.Split(string(target), "/"), rest...)
	}
	return resolved, nil
}
