package step

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/diagnose"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

const (
	// Narrowing may take narrowingTime, or narrowingFactor times what the checks take to pass if that is more.
	narrowingTime   = 30 * time.Second
	narrowingFactor = 4
	// A check that has passed once counts as hanging after twice that time and this much more.
	hangGrace = config.Duration(10 * time.Second)

	// maxBuilds bounds the build steps that are tried, and buildTimeout the time of each.
	maxBuilds    = 4
	buildTimeout = 10 * time.Minute
)

// An experiment runs red checks on the base again, with things that the sandbox withheld.
// Its runs have no network, and their output and writes are thrown away.
type experiment struct {
	*Performer
	state run.State
	// cured has the time that each check took to pass with everything, by its index.
	cured map[int]config.Duration
}

// findNeeds returns the least that makes red checks pass on the base, and marks those checks in results.
// It returns nothing if no withheld thing helps, or if the checks pass when they are merely run again.
func (p *Performer) findNeeds(ctx context.Context, state run.State, results []check.Result) ([]check.Need, error) {
	var red []int
	for i, c := range state.Terms.Checks {
		if _, repeatable := p.runnerFor(c).diagnosable(); repeatable && worthTrying(c, results[i]) {
			red = append(red, i)
		}
	}
	if len(red) == 0 || p.deps.Sandbox.Name() == "none" { // only a sandbox makes these runs harmless
		return nil, nil
	}
	e := experiment{Performer: p, state: state, cured: map[int]config.Duration{}}
	offered, err := e.offer(ctx, red, results)
	if err != nil || len(offered) == 0 {
		return nil, err
	}
	needs, err := e.search(ctx, red, offered)
	// The person's shell has the files, but perhaps neither a build's output nor empty ones, so those can do harm.
	files := check.OfKind(offered, check.Fixture, check.GeneratedFile, check.GeneratedFolder, check.LinkedFolder)
	if err == nil && len(e.cured) == 0 && len(files) > 0 && len(files) < len(offered) {
		needs, err = e.search(ctx, red, files)
	}
	if err := errors.Join(err, p.slot.ForgetGenerated()); err != nil || len(needs) == 0 {
		return nil, err
	}
	for i := range e.cured {
		results[i].Cured, results[i].Withheld = true, nil
	}
	return needs, nil
}

// worthTrying reports whether a check has just failed on the base. That includes one that the run would go without,
// unless it is only a linter, because a break that it alone catches would otherwise pass.
func worthTrying(c config.Check, result check.Result) bool {
	if excused := result.Unrun != "" && result.Log.Name != ""; excused {
		return !onlyLints(c)
	}
	return result.Red() && !result.Setup
}

var (
	linterWord = lazyregexp.New(`lint|fmt|format|prettier|\b(ruff|flake8|black|isort|rubocop|clippy|vet)\b`)
	typesWord  = lazyregexp.New(`type-?check|check[:-]types|\b(tsc|mypy|pyright)\b`)
	testWord   = lazyregexp.New(`test|spec`)
)

// onlyLints reports whether a check's command names a linter or a formatter, and neither tests nor a type check.
func onlyLints(c config.Check) bool {
	return linterWord().MatchString(c.Run) && !testWord().MatchString(c.Run) && !typesWord().MatchString(c.Run)
}

// offer lists all that is withheld and could be allowed.
func (e experiment) offer(ctx context.Context, red []int, results []check.Result) ([]check.Need, error) {
	terms := e.state.Terms
	offered, err := e.withheld(ctx, terms, nil)
	if err != nil {
		return nil, err
	}
	var ignored []string
	if !e.deps.NoCheckout {
		if ignored, err = e.slot.IgnoredPaths(ctx); err != nil {
			return nil, err
		}
		offered = append(offered, e.siblingFolders(ctx, terms.Root, outsidePaths(results), offered)...)
		offered = append(offered, emptyFiles(terms, results, ignored, offered)...)
	}
	allowed := setOf(terms.Allowed)
	offered = slices.DeleteFunc(offered, func(need check.Need) bool {
		return allowed[need] || e.deps.Secrets.String(need.Name) != need.Name
	})

	dirs := []string{"."}
	for _, i := range red {
		for _, dir := range terms.Projects.BuildOrder(terms.Checks[i].Folder()) {
			if !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	var commands []string
	for _, dir := range dirs {
		commands = append(commands, toolchain.Builds(dir, e.reader(ctx, terms.Base.Tree, &err), ignored)...)
	}
	if err != nil {
		return nil, err
	}
	for _, command := range commands[:min(len(commands), maxBuilds)] {
		build := check.Need{Kind: check.Build, Name: command}
		if allowed[build] || slices.Contains(terms.Setup, command) {
			continue
		}
		if offered, err = e.addBuild(ctx, offered, build); err != nil {
			return nil, err
		}
	}
	return offered, nil
}

// addBuild adds a build to offered if it works on the base and makes something. It then takes out the user's own
// copies of what the build makes, which would not follow a candidate's changes.
func (e experiment) addBuild(ctx context.Context, offered []check.Need, build check.Need) ([]check.Need, error) {
	limited, cancel := awake.WithTimeout(ctx, buildTimeout)
	defer cancel()
	with := append(slices.Clone(offered), build)
	passed, err := e.setUpQuietly(limited, e.state.Run, e.termsWith(with))
	if limited.Err() != nil {
		return offered, ctx.Err()
	}
	if err != nil || !passed || !e.setup.Wrote() {
		return offered, err
	}
	return slices.DeleteFunc(with, func(need check.Need) bool {
		return (need.Kind == check.GeneratedFile || need.Kind == check.GeneratedFolder) && e.setup.Overlaps(need.Name)
	}), nil
}

func (e experiment) termsWith(needs []check.Need) run.Terms {
	terms := e.state.Terms
	terms.Allowed = slices.Concat(terms.Allowed, needs)
	return terms
}

// search tries the red checks with everything, and narrows that for those that then pass.
func (e experiment) search(ctx context.Context, red []int, offered []check.Need) ([]check.Need, error) {
	var passing []int
	var took time.Duration
	for _, i := range red {
		result, err := e.try(ctx, offered, i)
		if err != nil {
			return nil, err
		}
		if !result.Red() {
			passing, e.cured[i], took = append(passing, i), result.Took, took+time.Duration(result.Took)
		}
	}
	if len(passing) == 0 {
		return nil, nil
	}
	sawRed := false
	passes := func(needs []check.Need) (bool, error) {
		for _, i := range passing {
			if result, err := e.try(ctx, needs, i); err != nil || result.Red() {
				sawRed = true
				return false, err
			}
		}
		return true, nil
	}
	start, limit := time.Now(), max(narrowingTime, narrowingFactor*took)
	needs, err := diagnose.Narrow(offered, func(needs []check.Need) (bool, error) {
		if awake.Since(start) > limit {
			return false, diagnose.ErrEnough
		}
		return passes(needs)
	})
	if err != nil || sawRed {
		return needs, err
	}
	// Every trial passed, so the baseline may only have been flaky.
	if flaky, err := passes(nil); flaky || err != nil {
		return nil, err
	}
	return needs, nil
}

// try runs one check on the base, with needs beside what is already allowed.
func (e experiment) try(ctx context.Context, needs []check.Need, index int) (check.Result, error) {
	c := e.state.Terms.Checks[index]
	if took, passed := e.cured[index]; passed {
		c.Timeout = min(cmp.Or(c.Timeout, config.Duration(defaultCheckTimeout)), hangGrace+2*took)
	}
	prepared, err := e.prepareTrial(ctx, needs, c)
	if prepared == nil {
		return check.Result{Status: check.Failed}, err
	}
	return e.runTrial(ctx, *prepared)
}

// A trial is one check, with a sandbox on the base that is ready for it.
type trial struct {
	check  config.Check
	access run.Access
	runner checkRunner
	spec   sandbox.Spec
}

func (e experiment) runTrial(ctx context.Context, t trial) (check.Result, error) {
	return e.runCheckUnlessIdle(ctx, t.access, t.spec, t.check, t.runner, io.Discard)
}

// prepareTrial sets the base up with needs beside what is already allowed. It returns nil if the set-up fails.
func (e experiment) prepareTrial(ctx context.Context, needs []check.Need, c config.Check) (*trial, error) {
	terms := e.termsWith(needs)
	if passed, err := e.setUpQuietly(ctx, e.state.Run, terms); !passed {
		return nil, err
	}
	e.deps.Activity("finding out what this needs: " + c.Run)
	access := terms.Access.For(c)
	terms.Access = run.Access{Env: access.Env, Read: access.Read}
	checkout, err := e.checkoutForChecks(ctx, e.state.Run, terms, terms.Base.Tree)
	if err != nil {
		return nil, err
	}
	runner := e.runnerFor(c)
	spec, err := runner.sandboxSpec(ctx, terms, checkout, toolchain.Candidate)
	if err != nil {
		return nil, err
	}
	return &trial{check: c, access: terms.Access, runner: runner, spec: spec}, nil
}
