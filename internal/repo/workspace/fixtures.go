package workspace

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/repo/git"
)

// A Version names a file or folder, and has a digest of its content.
type Version struct{ Path, Digest string }

// A Fixture is an excluded file of the base, with its content for redaction.
type Fixture struct {
	Version
	Content []byte
}

// Fixtures returns the excluded files of the base that want accepts. It leaves out the settings files that
// sandboxes get without their credentials, and what is too large to redact: a file of more than 1 MiB, and whatever
// comes after 8 MiB in all.
func (s *Slot) Fixtures(ctx context.Context, want func(Version) bool) (fixtures []Fixture, err error) {
	wanted := slices.DeleteFunc(slices.Clone(s.survey.Base.Hidden), func(e entry) bool {
		isFile := e.Mode == modeSymlink || strings.HasPrefix(e.Mode, "100")
		return !isFile || s.rules.Scrubs(e.Path) || !want(e.version())
	})
	room := int64(maxWithheld)
	err = eachBlob(ctx, s.repo.store, wanted, func(e entry, size int64, content io.Reader) error {
		if size > min(maxFile, room) {
			return nil
		}
		data, err := io.ReadAll(content)
		fixtures, room = append(fixtures, Fixture{Version: e.version(), Content: data}), room-size
		return err
	})
	return fixtures, err
}

func (e entry) version() Version { return Version{Path: e.Path, Digest: e.ID} }

// untrack makes git in a check's sandbox ignore the fixtures. No commit there has them, so they would
// otherwise look like a part of the change, to a hook that searches for keys or a test for a clean tree.
func (s *Slot) untrack(ctx context.Context, fixtures []entry) error {
	if len(fixtures) == 0 {
		return nil
	}
	dir := s.clean.gitDir()
	var names []string
	var ignores strings.Builder
	ignores.WriteString(s.ignores + ignoreLines(s.survey.Dependencies))
	for _, e := range fixtures {
		names = append(names, e.Path)
		ignores.WriteString("/" + wildcardEscaper.Replace(e.Path) + "\n")
	}
	if err := writeFiles(dir, map[string]string{"info/exclude": ignores.String()}); err != nil {
		return err
	}
	// Git replaces the file, so the checkout's own index, to which it is linked, stays as it is.
	return s.clean.git.Env("GIT_INDEX_FILE="+filepath.Join(dir, "index")).Stdin(git.Terminated(names, "\x00")).
		Run(ctx, "update-index", "--force-remove", "-z", "--stdin")
}
