package step

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// Scratch is the folder for the writes that sandboxes throw away.
func Scratch(paths config.Paths) string { return filepath.Join(paths.Cache, "scratch") }

// Bare is a sandbox with the toolchains and no repository, for a probe or a login.
func Bare(ctx context.Context, env proc.Env, paths config.Paths, root string) (sandbox.Spec, error) {
	toolchains, err := toolchain.Discover(ctx, env, root)
	if err != nil {
		return sandbox.Spec{}, err
	}
	caches := filepath.Join(paths.Cache, "bare")
	tools, err := toolchains.Provide(toolchain.Reader, toolchain.Caches{Repo: caches, Slot: caches})
	return confine(paths, "/tmp", tools), err
}

// checkoutSpec checks out tree, and returns a sandbox that shows it at the repository's own path,
// with the base's set-up.
func (p *Performer) checkoutSpec(
	ctx context.Context,
	runID string,
	terms run.Terms,
	tree string,
	use toolchain.Use,
) (sandbox.Spec, error) {
	if use != toolchain.Reader {
		if err := p.setUpBase(ctx, runID, terms); err != nil {
			return sandbox.Spec{}, err
		}
	}
	checkout, err := p.checkout(ctx, runID, terms, tree, use)
	if err != nil {
		return sandbox.Spec{}, err
	}
	return p.sandboxSpec(ctx, terms, checkout, use)
}

// sandboxSpec returns a sandbox for a checkout, with the toolchains, their caches and the set-up as they are now.
func (p *Performer) sandboxSpec(
	ctx context.Context,
	terms run.Terms,
	checkout []sandbox.Mount,
	use toolchain.Use,
) (spec sandbox.Spec, err error) {
	p.seedCaches(ctx, terms, checkout, use)
	tools, err := p.provide(ctx, terms, use)
	if err != nil {
		return sandbox.Spec{}, err
	}
	isCheck := use == toolchain.Trusted || use == toolchain.Candidate
	if isCheck && len(terms.Access.Network.Checks) == 0 {
		tools = tools.Offline()
	}
	if spec, err = p.withLinked(ctx, terms, p.assemble(terms, tools.ForCheck(), checkout)); err != nil {
		return spec, err
	}
	if isCheck { // Test runners then run once, ask nothing and write no new snapshots.
		spec.Env = spec.Env.With("CI=true")
	}
	if use == toolchain.Reader {
		return spec, nil
	}
	if use != toolchain.Implementer {
		covers, err := toolchain.CoverResults(checkout, p.caches())
		if err != nil {
			return spec, err
		}
		spec.Mounts = append(spec.Mounts, covers...)
	}
	spec.Mounts, err = p.slot.Show(p.setup, spec.Mounts)
	return spec, err
}

func (p *Performer) provide(ctx context.Context, terms run.Terms, use toolchain.Use) (toolchain.Provision, error) {
	toolchains, err := p.discover(ctx, terms)
	if err != nil {
		return toolchain.Provision{}, err
	}
	return toolchains.Provide(use, p.caches())
}

func (p *Performer) caches() toolchain.Caches {
	return toolchain.Caches{Repo: p.toolchainCache(), Slot: filepath.Join(p.slot.Dir(), "caches")}
}

func (p *Performer) assemble(terms run.Terms, tools toolchain.Provision, checkout []sandbox.Mount) sandbox.Spec {
	spec := confine(p.deps.Paths, terms.Root, tools.Beside(terms.Access.Read))
	spec.Mounts = slices.Concat(spec.Mounts, checkout)
	for _, path := range terms.Access.Read {
		spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: path, NoSockets: true})
	}
	return spec
}

func (p *Performer) discover(ctx context.Context, terms run.Terms) (_ *toolchain.Set, err error) {
	if p.toolchains == nil {
		survey := cmp.Or(p.deps.Survey, toolchain.NewSurvey(os.DirFS(terms.Root)))
		p.toolchains, err = survey.Discover(ctx, p.deps.Env, terms.Root, terms.Projects.Nested()...)
	}
	return p.toolchains, err
}

// UseSurvey spares the steps their own search of the checkout. The survey must be of this moment.
func (p *Performer) UseSurvey(survey *toolchain.Survey) { p.deps.Survey = survey }

// toolchainCache is the folder for the caches that the repository's runs share.
func (p *Performer) toolchainCache() string { return ToolchainCache(p.deps.Paths, p.deps.Repo.Dir()) }

// ToolchainCache is the folder for the shared caches of the repository whose private folder is dir.
func ToolchainCache(paths config.Paths, dir string) string {
	return filepath.Join(paths.Cache, "toolchains", filepath.Base(dir))
}

func (p *Performer) checkout(
	ctx context.Context,
	runID string,
	terms run.Terms,
	tree string,
	use toolchain.Use,
) ([]sandbox.Mount, error) {
	if err := p.acquire(ctx, runID, terms); err != nil {
		return nil, err
	}
	switch use {
	case toolchain.Implementer:
		if !sandbox.Unmounted(p.deps.Sandbox) {
			p.slot.TrustSandbox()
		}
		mounts, err := p.slot.Work(ctx, tree)
		if err != nil {
			return nil, err
		}
		return mounts, p.lendGenerated(runID, terms)
	case toolchain.Reader:
		return p.slot.Clean(ctx, tree, workspace.ForReading)
	default:
		return p.slot.Clean(ctx, tree, workspace.ForChecks)
	}
}

// confine returns a sandbox with the toolchains, in which no mount shows landrail's own folders.
func confine(paths config.Paths, dir string, tools toolchain.Provision) sandbox.Spec {
	return sandbox.Spec{
		Dir: dir, Env: tools.Env, Mounts: tools.Mounts, Scratch: Scratch(paths),
		Hide: slices.Concat(tools.Hide, ownFolders(paths)),
	}
}

// ownFolders lists the folders in which landrail keeps its configuration and state.
func ownFolders(paths config.Paths) []string { return []string{paths.Config, paths.State, paths.Cache} }

// shown reports whether one of the mounts supplies path.
func shown(mounts []sandbox.Mount, path string) bool {
	return slices.ContainsFunc(mounts, func(mount sandbox.Mount) bool {
		below, err := filepath.Rel(mount.Target, path)
		if err != nil || !filepath.IsLocal(below) {
			return false
		}
		_, err = os.Stat(filepath.Join(mount.Source, below))
		return err == nil
	})
}
