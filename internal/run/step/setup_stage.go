package step

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/sandbox"
)

// A stage is set-up commands whose result is kept as one. The installs at the
// start are a stage of their own, so that they need not be repeated with a generator.
type stage struct {
	commands []string
	installs bool            // they only run package managers
	build    bool            // they are the allowed build steps, which get no network
	under    workspace.Setup // the stage before, for the same tree
}

// A stageRun is one way to get a stage's result for a tree.
type stageRun struct {
	stage
	tree string
	use  toolchain.Use
	// agentCode says that the commands may run what an agent wrote, and so get no host that the implementer lacks.
	agentCode bool
	// base is the stage's result on the base, for a run on another tree.
	base workspace.Setup
	// prune removes from the user's dependency folders what the commands wrote on the base and no longer write.
	prune bool
}

// configured returns the result of the terms' set-up for tree.
func (in installer) configured(ctx context.Context, tree string) (result workspace.Setup, err error) {
	all := in.state.Terms.Setup
	installs, rest := toolchain.SplitSetup(all)
	if sandbox.Unmounted(in.deps.Sandbox) && len(rest) > 0 { // it cannot keep an install apart
		installs, rest = nil, all
	}
	var base workspace.Setup
	if len(installs) > 0 {
		first := stage{commands: installs, installs: true}
		if base, err = in.onBase(ctx, first); err != nil {
			return result, err
		}
		// A later stage could neither see such output nor remove it.
		if len(rest) > 0 && len(base.Built)+len(base.Discarded) > 0 {
			base, rest = workspace.Setup{}, all
		} else if result, err = in.onTree(ctx, first, base, tree); err != nil || len(rest) == 0 {
			return result, err
		}
	}
	if base, err = in.onBase(ctx, stage{commands: rest, under: base}); err != nil {
		return base, err
	}
	return in.onTree(ctx, stage{commands: rest, under: result}, base, tree)
}

// onBase keeps an install from an earlier base if nothing that it read has changed.
func (in installer) onBase(ctx context.Context, s stage) (workspace.Setup, error) {
	tree := in.state.Terms.Base.Tree
	key, err := in.key(ctx, tree, s)
	if err != nil {
		return workspace.Setup{}, err
	}
	setup, err := in.slot.BaseSetup(s.kind(), key)
	setup = setup.Over(s.under)
	if err != nil || setup.Tree == tree {
		return setup, err
	}
	if setup.Tree != "" && s.installs {
		// The earlier base may have left the store.
		if delta, err := in.deps.Repo.Delta(ctx, setup.Tree, tree); err == nil && stillInstalled(setup, delta) {
			return setup, nil
		}
	}
	err = in.install(ctx, &setup, stageRun{stage: s, tree: tree, use: toolchain.Trusted})
	return setup, err
}

// onTree runs the stage on tree itself, unless it is an install that the change cannot have reached.
func (in installer) onTree(ctx context.Context, s stage, base workspace.Setup, tree string) (workspace.Setup, error) {
	if tree == in.state.Terms.Base.Tree {
		return base, nil
	}
	delta, err := in.deps.Repo.Delta(ctx, in.state.Terms.Base.Tree, tree)
	if err != nil {
		return base, err
	}
	changed := slices.Concat(delta.Edited, delta.Moved)
	if s.installs {
		if setup, ok, err := in.withoutAgentCode(ctx, s, base, tree, changed); ok || err != nil {
			return setup, err
		}
	}
	prune := delta.Deletes && !s.installs && !slices.ContainsFunc(changed, toolchain.IsManifest)
	setup, err := in.forCandidate(
		ctx,
		stageRun{stage: s, tree: tree, use: toolchain.Candidate, agentCode: true, base: base, prune: prune},
	)
	if failure := (*setupFailure)(nil); errors.As(err, &failure) && failure.lackedHost && !s.installs {
		if setup, ok, err := in.withoutAgentCode(ctx, s, base, tree, changed); ok || err != nil {
			return setup, err
		}
	}
	return setup, err
}

// withoutAgentCode returns the stage's result on the base's code with tree's
// manifests, which may use all of set-up's hosts. ok says that it holds for tree
// too, because the commands read nothing else that differs.
func (in installer) withoutAgentCode(
	ctx context.Context, s stage, base workspace.Setup, tree string, changed []string,
) (setup workspace.Setup, ok bool, err error) {
	setup = base
	mixed := in.state.Terms.Base.Tree
	manifests := slices.DeleteFunc(slices.Clone(changed), not(toolchain.IsManifest))
	if len(manifests) > 0 || !base.IsOver(s.under) {
		if runs, err := in.runsAgentCode(ctx, s, manifests, tree); runs || err != nil || s.under.AgentCode {
			return setup, false, err
		}
		if mixed, err = in.deps.Repo.Graft(ctx, mixed, tree, toolchain.IsManifest); err != nil {
			return setup, false, err
		}
		setup, err = in.forCandidate(ctx, stageRun{stage: s, tree: mixed, use: toolchain.Candidate})
		if failure := (*setupFailure)(nil); errors.As(err, &failure) && mixed != tree {
			return setup, false, nil // the manifests may need other files of the change
		} else if err != nil {
			return setup, false, err
		}
	}
	delta, err := in.deps.Repo.Delta(ctx, mixed, tree)
	if s.installs {
		return setup, err == nil && stillInstalled(setup, delta), err
	}
	return setup, err == nil && !setup.Reads.Touch(delta, toolchain.IsManifest), err
}

// runsAgentCode reports whether tree's versions of the manifests would have a package manager run an agent's code.
func (in installer) runsAgentCode(ctx context.Context, s stage, manifests []string, tree string) (bool, error) {
	var readErr error
	old, now := in.reader(ctx, in.state.Terms.Base.Tree, &readErr), in.reader(ctx, tree, &readErr)
	found := slices.ContainsFunc(manifests, func(name string) bool {
		return toolchain.IsProgram(name) || toolchain.ScriptsDiffer(name, old, now, s.installs)
	})
	return found, readErr
}

// stillInstalled reports whether an install's result holds after a change.
func stillInstalled(setup workspace.Setup, delta workspace.Delta) bool {
	changed := slices.Concat(delta.Edited, delta.Moved)
	if len(changed) == 0 {
		return true
	}
	return !isBuild(setup) && !slices.ContainsFunc(changed, toolchain.IsHook) &&
		!setup.Reads.Touch(delta, isInstallInput)
}

// isBuild reports whether an install made something of the project's own code.
// A build may go by files' times and a cache, so what it opened proves nothing.
func isBuild(setup workspace.Setup) bool {
	read := map[string]bool{}
	for name := range setup.Reads.Files {
		read[path.Base(name)] = true
	}
	extension := read["Cargo.toml"] && (read["pyproject.toml"] || read["package.json"])
	return len(setup.Built) > 0 || read["Makefile"] || extension ||
		slices.ContainsFunc(setup.Folders(), toolchain.HoldsProjectCopy)
}

func isInstallInput(name string) bool { return toolchain.IsManifest(name) || toolchain.IsHook(name) }

func not(test func(string) bool) func(string) bool {
	return func(name string) bool { return !test(name) }
}

// forCandidate returns a result that only this run finds, and makes it if need be.
func (in installer) forCandidate(ctx context.Context, run stageRun) (workspace.Setup, error) {
	key, err := in.key(ctx, run.tree, run.stage)
	if err != nil {
		return workspace.Setup{}, err
	}
	setup, err := in.slot.CandidateSetup(run.kind(), fmt.Sprint(run.tree, key, run.agentCode))
	setup = setup.Over(run.under)
	if err == nil && setup.Tree == "" {
		err = in.install(ctx, &setup, run)
	}
	return setup, err
}

// kind keeps the stages' results from pushing each other out.
func (s stage) kind() string {
	if s.build {
		return "build-"
	}
	if s.under.Tree != "" {
		return "later-"
	}
	return ""
}

// key names what a stage's result depends on, apart from the files that are no manifests.
func (in installer) key(ctx context.Context, tree string, s stage) (string, error) {
	files, err := in.deps.Repo.List(tree)
	if err != nil {
		return "", err
	}
	terms, sum := in.state.Terms, sha256.New()
	fmt.Fprintf(
		sum,
		"%q %q %q %s %s\n",
		s.commands,
		s.under.ID,
		terms.Root,
		terms.Access.SetupKey(),
		terms.View.Key(),
	)
	err = cmp.Or(files.Describe(ctx, sum, isInstallInput), in.stampTools(ctx, sum, terms))
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

// reader reads a stored tree, and leaves its first error in failed.
func (p *Performer) reader(ctx context.Context, tree string, failed *error) func(name string) (string, bool) {
	files, err := p.deps.Repo.List(tree)
	*failed = cmp.Or(*failed, err)
	return func(name string) (string, bool) {
		text, found, err := files.Text(ctx, name)
		*failed = cmp.Or(*failed, err)
		return text, found
	}
}
