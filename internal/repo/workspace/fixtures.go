package workspace

import (
	"context"
	"io"
	"slices"
	"strings"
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
