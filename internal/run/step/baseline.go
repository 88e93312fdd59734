package step

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
)

// baseline runs the checks on the base with what the person has allowed, and finds out what red ones need.
func (p *Performer) baseline(ctx context.Context, state run.State) (_ run.Event, err error) {
	step, start := state.Pending, time.Now()
	limited, cancel := awake.WithTimeout(ctx, time.Duration(step.Timeout))
	defer cancel()
	if state.Baseline == nil { // or else a candidate has been checked with what the terms have
		if state.Terms, err = p.withAllowed(limited, state.Run, state.Terms); limited.Err() != nil {
			return run.Checked{Tree: step.Tree, Took: since(start), Unfinished: true}, ctx.Err()
		} else if err != nil {
			return nil, err
		}
	}
	files, err := p.baselineMarkers(ctx, state, state.Terms.Base.Tree)
	if err != nil {
		return nil, err
	}
	event, err := p.measureBase(ctx, state, files)
	checked, measured := event.(run.Checked)
	if err != nil || !measured || checked.Unfinished {
		return event, err
	}
	checked.Allowed = state.Terms.Allowed
	if !state.NeedsDenied && !checked.Cached {
		if checked.Needs, err = p.findNeeds(limited, state, checked.Results); err == nil {
			checked.Needs, err = p.addOpenedFixtures(limited, state, checked.Results, checked.Needs)
		}
	}
	checked.Took = since(start)
	if limited.Err() != nil {
		return run.Checked{Tree: step.Tree, Took: checked.Took, Unfinished: true}, ctx.Err()
	} else if err != nil {
		return nil, err
	}
	return checked, p.rememberBaseline(files, state, checked)
}

// measureBase runs the checks on the base, unless they recently passed there.
func (p *Performer) measureBase(ctx context.Context, state run.State, files markers) (run.Event, error) {
	step, start := state.Pending, time.Now()
	if remembered, found := files.read(); found && !step.Fresh {
		if len(state.Terms.Setup) > 0 { // this slot may lack it
			event, err := p.checkStep(ctx, state, toolchain.Trusted, func(int, config.Check) bool { return false })
			if checked, _ := event.(run.Checked); err != nil || checked.Unfinished || checked.FailedSetup() != nil {
				return event, err
			}
		}
		results, err := p.recall(state, remembered)
		return run.Checked{Tree: step.Tree, Results: results, Took: since(start), Cached: true}, err
	}
	use := useOnBase(state.Terms)
	if use != toolchain.Trusted { // these checks keep nothing, so fill their caches from the base without its fixtures
		checkout, err := p.checkout(ctx, state.Run, state.Terms, step.Tree, toolchain.Trusted)
		if err != nil {
			return nil, err
		}
		p.seedCaches(ctx, state.Terms, checkout, toolchain.Trusted)
	}
	return p.checkStep(ctx, state, use, onBase(state))
}

// baselineMarkers returns the files that stand for a baseline on a tree, or
// none if the checks may reach something that their names cannot describe.
func (p *Performer) baselineMarkers(ctx context.Context, state run.State, tree string) (files markers, err error) {
	terms, access := state.Terms, state.Terms.Access.For(state.Terms.Checks...)
	if late := len(state.Pending.Checks) > 0; late || access.OpensChecks() || len(terms.View.ChecksRead) > 0 {
		return files, nil
	}
	sum := sha256.New()
	for _, part := range []any{tree, terms.Root, terms.Setup, terms.Checks, terms.View, terms.Sandbox} {
		if err := json.NewEncoder(sum).Encode(part); err != nil {
			return files, err
		}
	}
	for _, c := range terms.Checks {
		fmt.Fprintln(sum, runsFirst(terms, c))
	}
	fmt.Fprintf(sum, "%q\n", terms.Allowed)
	if err := p.acquireAndDiscover(ctx, state.Run, terms); err != nil {
		return files, err
	}
	if err := p.stampTools(ctx, sum, terms); err != nil {
		return files, err
	}
	name := func() string {
		return filepath.Join(p.toolchainCache(), "baselines", fmt.Sprintf("%s-%x", baselineFormat, sum.Sum(nil)))
	}
	files.carried = name()
	err = p.stampGit(ctx, sum, state)
	files.measured = name()
	return files, err
}

// stampGit describes the commits, refs and remotes that git shows a check.
func (p *Performer) stampGit(ctx context.Context, sum io.Writer, state run.State) error {
	if err := p.acquire(ctx, state.Run, state.Terms); err != nil {
		return err
	}
	digest, err := p.slot.GitDigest(ctx)
	fmt.Fprintln(sum, digest)
	return err
}

// stampTools describes the toolchains, the user's dependency folders and the linked folders.
func (p *Performer) stampTools(ctx context.Context, sum io.Writer, terms run.Terms) error {
	toolchains, err := p.discover(ctx, terms)
	if err != nil {
		return err
	}
	tools, err := toolchains.Provide(toolchain.Reader, toolchain.Caches{})
	if err != nil {
		return err
	}
	fmt.Fprintf(sum, "%q\n", slices.Sorted(slices.Values(tools.Env)))
	stamped := map[string]bool{} // /bin is often /usr/bin
	for _, dir := range filepath.SplitList(tools.Env.Get("PATH")) {
		resolved := proc.Resolved(dir)
		fmt.Fprintf(sum, "%q\n", resolved)
		if !stamped[resolved] {
			stamped[resolved] = true
			stamp(sum, dir)
		}
	}
	for _, need := range check.OfKind(terms.Allowed, check.LinkedFolder) {
		linked, _ := p.readLinked(ctx, need) // no sandbox starts with a folder that cannot be read
		fmt.Fprintf(sum, "%q %s\n", need.Name, linked.Stamp)
	}
	for _, name := range terms.View.Dependencies {
		dir := filepath.Join(terms.Root, name)
		stamp(sum, dir)
		pythons, _ := os.ReadDir(filepath.Join(dir, "lib"))
		for _, python := range pythons {
			stamp(sum, filepath.Join(dir, "lib", python.Name(), "site-packages"))
		}
	}
	return nil
}

// stamp describes a folder's own entries, which installing a program or a package changes.
func stamp(out io.Writer, dir string) {
	entries, _ := os.ReadDir(dir) // what we cannot list, a check cannot either
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintf(out, "%q %d %d %d\n", path, info.Mode(), info.Size(), info.ModTime().UnixNano())
		}
	}
}
