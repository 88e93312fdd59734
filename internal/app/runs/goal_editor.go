package runs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run/step"
)

// WriteGoal lets the person write a goal in $VISUAL, $EDITOR or vi. Unless they wrote nothing, it returns
// the path of their file even with an error, and the caller removes that file once the run has started.
func (svc *Service) WriteGoal(ctx context.Context, streams step.Streams) (goal, path string, err error) {
	const example = `landrail run "what to change"`
	root, _, err := svc.Root()
	if err != nil {
		return "", "", err
	}
	if err := svc.KeepStateOutside(root); err != nil {
		return "", "", err
	}
	dir := filepath.Join(svc.Paths().State, "drafts")
	if err := cmp.Or(privatefs.Dir(svc.Paths().State), privatefs.Dir(dir)); err != nil {
		return "", "", err
	}
	file, err := os.CreateTemp(dir, "goal-*.md")
	if err != nil {
		return "", "", err
	}
	path = file.Name()
	if err := file.Close(); err != nil {
		return "", "", err
	}
	editor := textEditor(cmp.Or(svc.Env().Get("VISUAL"), svc.Env().Get("EDITOR"), "vi"), streams)
	failure := editor.run(ctx, svc.Host(root), dir, []repo.Change{{Path: filepath.Base(path)}})
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", path, err
	}
	goal, err = safetext.Decode(data)
	if err == nil && strings.TrimSpace(goal) == "" {
		_ = os.Remove(path) // it holds nothing
		path = ""
	}
	switch {
	case failure != nil:
		err = fault.New(fault.InvalidInput, "the editor failed, so no run was started: %w", failure).Then(example)
	case err != nil:
		err = fault.New(fault.InvalidInput, "the goal: %w", err).Then(example)
	case path == "":
		err = fault.New(fault.InvalidInput, "the goal is empty, so no run was started").Then(example)
	}
	return goal, path, err
}
