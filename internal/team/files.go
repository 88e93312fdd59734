package team

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/team/remote"
)

// stepFile matches the names that steps give their files, and no lock or other file of a run's folder.
var stepFile = lazyregexp.New(`^[0-9]{3,}-.*\.(log|prompt|transcript|diff|png|tests)$`)

// newFiles reads the steps' files in dir that the chain lacks.
func newFiles(dir string, chain *remote.Chain) (map[string][]byte, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, entry := range entries {
		name := entry.Name()
		sent := slices.ContainsFunc(
			chain.Checkpoints,
			func(point remote.Checkpoint) bool { return point.Files[name] != "" },
		)
		if sent || !stepFile().MatchString(name) {
			continue
		}
		files[name], err = os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// writeFiles puts the steps' files of the checkpoints in dir, except those with the given endings.
func writeFiles(
	ctx context.Context,
	remote *remote.Remote,
	points []remote.Checkpoint,
	dir string,
	except ...string,
) error {
	points = slices.Clone(points)
	for i := range points {
		points[i].Files = maps.Clone(points[i].Files)
		maps.DeleteFunc(points[i].Files, func(name, _ string) bool {
			return !stepFile().MatchString(name) || slices.Contains(except, filepath.Ext(name))
		})
	}
	return remote.Files(
		ctx,
		points,
		func(name string, content []byte) error { return privatefs.WriteFile(filepath.Join(dir, name), content) },
	)
}
