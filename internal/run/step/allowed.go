package step

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/allowance"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// This file gives sandboxes what a person has allowed, which is in the terms' Allowed.

// Allowances returns the person's remembered answers for the repository.
func (p *Performer) Allowances() allowance.Store {
	return allowance.For(p.deps.Paths, p.deps.Repo.Dir())
}

// withAllowed returns the terms with those of the person's answers that still hold on their base.
func (p *Performer) withAllowed(ctx context.Context, runID string, terms run.Terms) (run.Terms, error) {
	terms.Allowed = nil
	remembered, err := p.Allowances().List()
	if err != nil || len(remembered) == 0 {
		return terms, err
	}
	if err := p.acquire(ctx, runID, terms); err != nil {
		return terms, err
	}
	current, err := p.withheld(ctx, terms, remembered)
	if err != nil {
		return terms, err
	}
	known := setOf(remembered)
	terms.Allowed = slices.DeleteFunc(current, func(need check.Need) bool { return !known[need] })
	terms.Allowed = append(terms.Allowed, check.OfKind(remembered, check.EmptyFile)...)

	// A base that does not build is only red, or no run could repair it.
	if builds := check.OfKind(remembered, check.Build); len(builds) > 0 {
		built := terms
		built.Allowed = slices.Concat(terms.Allowed, builds)
		if passed, err := p.setUpQuietly(ctx, runID, built); passed || err != nil {
			return built, err
		}
	}
	return terms, nil
}

// setUpQuietly makes p.setup the base's set-up and keeps no log. It reports whether the commands passed.
func (p *Performer) setUpQuietly(ctx context.Context, runID string, terms run.Terms) (passed bool, err error) {
	in := installer{
		Performer: p,
		state:     run.State{Run: runID, Terms: terms},
		output:    func(fill func(io.Writer) error) (check.Log, error) { return check.Log{}, fill(io.Discard) },
	}
	p.setup, err = in.forTree(ctx, terms.Base.Tree)
	if _, failed := errors.AsType[*setupFailure](err); failed {
		return false, nil
	}
	return err == nil, err
}

// built runs the allowed build steps on tree, over what was installed for it.
func (in installer) built(ctx context.Context, tree string, installed workspace.Setup) (workspace.Setup, error) {
	terms := in.state.Terms
	commands := check.Names(terms.Allowed, check.Build)
	if len(commands) == 0 {
		return installed, nil
	}
	if err := in.acquire(ctx, in.state.Run, terms); err != nil {
		return installed, err
	}
	onBase, err := in.installed(ctx, terms.Base.Tree)
	if err != nil {
		return installed, err
	}
	base, err := in.onBase(ctx, stage{commands: commands, build: true, under: onBase})
	if err != nil {
		return installed, err
	}
	return in.onTree(ctx, stage{commands: commands, build: true, under: installed}, base, tree)
}

// requireStillAllowed refuses a step that would use something whose allowance the person has withdrawn.
func (p *Performer) requireStillAllowed(state run.State, step run.Step) error {
	usesNone := []run.StepKind{run.Prepare, run.Edit, run.Mirror, run.Wait}
	measuresAgain := step.Kind == run.Baseline && state.Baseline == nil
	if len(state.Terms.Allowed) == 0 || measuresAgain || slices.Contains(usesNone, step.Kind) {
		return nil
	}
	remembered, err := p.Allowances().List()
	if err != nil {
		return err
	}
	known := setOf(remembered)
	for _, need := range state.Terms.Allowed {
		if known[need] {
			continue
		}
		next := fault.VerbResume.On(state.Run)
		if step.Kind == run.Rebase { // an accepted run has nothing to resume
			next = fault.VerbRevise.On(state.Run).WithInput("NOTE")
		}
		return fault.New(fault.CheckEnvironment, "run %s uses %s, which you no longer allow", state.Run, need.Name).
			ThenDo(next)
	}
	return nil
}

func setOf(needs []check.Need) map[check.Need]bool {
	set := make(map[check.Need]bool, len(needs))
	for _, need := range needs {
		set[need] = true
	}
	return set
}

// allowedFixtures returns the fixtures that checks get, once the redactor knows their content.
func (p *Performer) allowedFixtures(ctx context.Context, terms run.Terms) (versions []workspace.Version, err error) {
	allowed := setOf(check.OfKind(terms.Allowed, check.Fixture))
	if len(allowed) == 0 {
		return nil, nil
	}
	fixtures, err := p.slot.Fixtures(ctx, func(v workspace.Version) bool { return allowed[needOf(check.Fixture, v)] })
	for _, fixture := range fixtures {
		p.deps.Redactor.Add(redact.Lines(fixture.Content)...)
		versions = append(versions, fixture.Version)
	}
	return versions, err
}

func needOf(kind check.NeedKind, v workspace.Version) check.Need {
	return check.Need{Kind: kind, Name: v.Path, Digest: v.Digest}
}

func allowedGenerated(terms run.Terms) (versions []workspace.Version) {
	for _, need := range check.OfKind(terms.Allowed, check.GeneratedFile, check.GeneratedFolder) {
		versions = append(versions, workspace.Version{Path: need.Name, Digest: need.Digest})
	}
	return versions
}

// lendGenerated gives the implementer the allowed generated files, until its edits are saved.
func (p *Performer) lendGenerated(runID string, terms run.Terms) error {
	return explainChanged(runID, p.slot.Lend(allowedGenerated(terms)))
}

func explainChanged(runID string, err error) error {
	if !errors.Is(err, workspace.ErrChanged) {
		return err
	}
	return fault.New(fault.CheckEnvironment, "an ignored file that you allowed has changed in your checkout").
		ThenDo(fault.VerbResume.On(runID))
}

// mountAllowed adds the allowed generated and empty files to the checkout of a check.
func (p *Performer) mountAllowed(runID string, terms run.Terms, mounts []sandbox.Mount) ([]sandbox.Mount, error) {
	for _, version := range allowedGenerated(terms) {
		if p.setup.Overlaps(version.Path) { // what set-up makes is of this tree, and so comes first
			continue
		}
		copied, err := p.slot.CopyGenerated(version)
		if err != nil {
			return nil, explainChanged(runID, err)
		}
		// A folder that the tree has too gets its files one by one.
		err = filepath.WalkDir(copied, func(source string, e fs.DirEntry, err error) error {
			before := len(mounts)
			mounts = mountFile(mounts, source, filepath.Join(terms.Root, version.Path+source[len(copied):]))
			if err != nil || !e.IsDir() || len(mounts) == before {
				return err
			}
			mounts[before].Access = sandbox.Throwaway
			return fs.SkipDir
		})
		if err != nil {
			return nil, err
		}
	}
	empty := filepath.Join(p.slot.Dir(), "stand-in")
	for _, name := range check.Names(terms.Allowed, check.EmptyFile) {
		if _, err := os.Lstat(empty); err != nil {
			if err := privatefs.WriteFile(empty, nil); err != nil {
				return nil, err
			}
		}
		mounts = mountFile(mounts, empty, filepath.Join(terms.Root, name))
	}
	return mounts, nil
}

// useOnBase says which caches the checks of the base get. With fixtures they may not write to those that last,
// because agents can read them.
func useOnBase(terms run.Terms) toolchain.Use {
	if len(check.OfKind(terms.Allowed, check.Fixture)) > 0 {
		return toolchain.Candidate
	}
	return toolchain.Trusted
}
