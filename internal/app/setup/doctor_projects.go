package setup

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/run"
)

// examineProjects names the folders with detected checks, if any is below the root.
func (svc *Service) examineProjects(ctx context.Context, root string) Diagnosis {
	terms, err := svc.detectedTerms(ctx, root)
	var dirs []string
	for _, c := range terms.Checks {
		dirs = append(dirs, c.Folder())
	}
	dirs = slices.Compact(dirs)
	if err != nil || !slices.ContainsFunc(dirs, func(dir string) bool { return dir != "." }) {
		return nil // A run says why it cannot read the repository.
	}
	return Diagnosis{examined("projects", "checks are detected in "+run.Some(dirs), nil)}
}
