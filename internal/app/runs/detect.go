package runs

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/check/detect"
	"github.com/landrail/landrail/internal/check/projects"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// Detect finds the projects among the files of the terms' base, and their checks. The goal may be "".
func (svc *Service) Detect(
	ctx context.Context,
	terms run.Terms,
	goal string,
) (projects.Layout, []config.Check, error) {
	rules := exclude.New(terms.View.Rules)
	found := detect.Repository{
		Files:     os.DirFS(terms.Root),
		Installed: toolchain.OnPath(svc.Env()),
		Excluded:  func(file string) bool { return rules.Excludes(file, false) },
		Goal:      goal,
	}
	if dir, err := filepath.Rel(proc.Resolved(terms.Root), proc.Resolved(svc.Dir())); err == nil {
		found.WorkingDir = filepath.ToSlash(dir)
	}
	if err := svc.eachFileName(ctx, terms, found.Add); err != nil {
		return nil, nil, err
	}
	layout, checks := found.Detect()
	return layout, checks, nil
}

// withProjectDependencies adds the installed folders of projects that lie deeper than the search for them goes.
func withProjectDependencies(terms run.Terms) []string {
	folders := terms.View.Dependencies
	for _, c := range terms.Checks {
		for _, name := range []string{"node_modules", ".venv"} {
			folder := path.Join(c.Dir, name)
			info, err := os.Lstat(filepath.Join(terms.Root, folder))
			if c.Dir != "" && err == nil && info.IsDir() && !slices.Contains(folders, folder) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

func (svc *Service) eachFileName(ctx context.Context, terms run.Terms, visit func(name string)) error {
	if terms.Base.Plain {
		return workspace.EachFileNameIn(terms.Root, visit)
	}
	ws, err := svc.Workspace(ctx, terms)
	if err != nil {
		return err
	}
	if err := ws.CheckRoot(); err != nil {
		return err
	}
	return ws.EachFileName(ctx, terms.Base, visit)
}
