package app

import (
	"context"
	"errors"
	"os"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// root is the repository of the working folder, or else that folder itself,
// unless it is too broad to be a project.
func (a *App) root() (root string, plain bool, err error) {
	root, err = workspace.Find(a.dir)
	if refusal := workspace.RefuseHome(a.env, root); refusal != nil {
		return "", false, refusal
	}
	if !errors.Is(err, workspace.ErrNoRepository) {
		return root, false, err
	}
	root = proc.Resolved(a.dir)
	if workspace.HoldsHome(a.env, root) {
		return "", false, fault.New(fault.NotARepository, "%w, and holds your home folder", err).
			Then("cd <your repository>")
	}
	for _, broad := range []string{os.TempDir(), a.paths.State, a.paths.Cache} {
		if proc.Within(root, proc.Resolved(broad)) {
			return "", false, err
		}
	}
	return root, true, nil
}

func (a *App) workspace(ctx context.Context, terms run.Terms) (*workspace.Repo, error) {
	open := workspace.Open
	if terms.Base.Plain {
		open = workspace.OpenFolder
	}
	repo, err := open(ctx, a.host(terms.Root), terms.Root, a.paths.State)
	if err != nil || a.engine == nil || a.inUse[repo.Dir()] != nil { // with no engine, nothing is written
		return repo, err
	}
	use, err := repo.Use(ctx)
	if err == nil {
		a.inUse[repo.Dir()] = use
	}
	return repo, err
}

// takeBase fills in where the run starts. Uncommitted files are only marked as
// wanted, since reading them into the store is a write.
func (a *App) takeBase(ctx context.Context, terms *run.Terms, request RunRequest) error {
	wantsFiles := request.Dirty || request.InPlace
	switch {
	case terms.Base.Plain && (request.Base != "" || terms.Kind == run.KindReview):
		return fault.New(fault.NotARepository, "%s is not in a git repository, so it has no commits", terms.Root).
			Then("landrail run --init-repo GOAL")
	case terms.Base.Plain:
		terms.Base.Dirty = true
		return workspace.CheckFolder(terms.Root, terms.View.Dependencies)
	case wantsFiles && request.Base != "":
		return fault.New(fault.Usage, "--dirty and --in-place start from your checkout, so they cannot go with --base").
			Then("landrail run --help")
	}
	repo, err := a.workspace(ctx, *terms)
	if err != nil {
		return err
	}
	if err := repo.CheckRoot(); err != nil {
		return err
	}
	if terms.Kind == run.KindReview {
		terms.Base, terms.Head, err = underReview(ctx, repo, request)
		return err
	}
	terms.Base, err = repo.Resolve(ctx, request.Base)
	terms.Base.Dirty = wantsFiles && terms.Base.Uncommitted > 0
	return err
}

// capture reads the uncommitted files that the terms want into their base.
func (a *App) capture(ctx context.Context, terms run.Terms) (run.Terms, error) {
	if _, err := a.state(ctx); err != nil || !terms.Base.Dirty {
		return terms, err
	}
	repo, err := a.workspace(ctx, terms)
	if err != nil {
		return terms, err
	}
	terms.Base, err = repo.Capture(ctx, terms.Base, terms.View)
	return terms, err
}

// InitRepo gives the working folder a repository with a first commit, unless it
// has one. Excluded files and dependency folders stay out of that commit.
func (a *App) InitRepo(ctx context.Context, interactive bool) error {
	root, _, err := a.root()
	if err != nil {
		return err
	}
	file, err := config.LoadRepo(a.paths, root)
	if err != nil {
		return err
	}
	lander := land.Open(a.host(root), root, "")
	lander.UserPath(a.env.Get("PATH"))
	if interactive {
		lander.Interactive()
	}
	if unborn, err := lander.Init(ctx); !unborn || err != nil {
		return err
	}
	repo, err := a.workspace(ctx, run.Terms{Root: root})
	if err != nil {
		return err
	}
	if err := repo.CheckRoot(); err != nil {
		return err
	}
	paths, _, err := repo.Uncommitted(ctx, viewOf(root, file))
	if err != nil {
		return err
	}
	return lander.FirstCommit(ctx, paths)
}

func viewOf(root string, file config.RepoFile) workspace.View {
	view := workspace.View{
		Rules:        file.Ignore,
		Dependencies: file.Dependencies,
		ChecksRead:   file.ChecksRead,
		History:      file.History,
	}
	if view.Dependencies == nil {
		view.Dependencies = toolchain.Dependencies(os.DirFS(root))
	}
	return view
}
