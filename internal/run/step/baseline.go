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

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
)

// A green baseline is remembered as a file, named by all that it depended on. It lists the checks that were left out.
const (
	baselineFormat = "v4"
	baselineLife   = 24 * time.Hour
)

// baseline runs the checks on the base with what the person has allowed, and finds out what red ones need.
func (p *Performer) baseline(ctx context.Context, state run.State) (_ run.Event, err error) {
	step, start := state.Pending, time.Now()
	limited, cancel := context.WithTimeout(ctx, time.Duration(step.Timeout))
	defer cancel()
	if state.Baseline == nil { // or else a candidate has been checked with what the terms have
		if state.Terms, err = p.withAllowed(limited, state.Run, state.Terms); limited.Err() != nil {
			return run.Checked{Tree: step.Tree, Took: since(start), Unfinished: true}, ctx.Err()
		} else if err != nil {
			return nil, err
		}
	}
	marker, err := p.baselineMarker(ctx, state)
	if err != nil {
		return nil, err
	}
	event, err := p.measureBase(ctx, state, marker)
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
	return checked, rememberBaseline(marker, state, checked)
}

// rememberBaseline writes the marker of a baseline that has just passed, and removes it for any other.
// One that raises a question is not remembered, or the next run would go on without asking.
func rememberBaseline(marker string, state run.State, checked run.Checked) error {
	doubtful := func(r check.Result) bool { return r.Red() || len(r.Denied) > 0 && r.Status != check.Skipped }
	switch {
	case marker == "" || checked.Cached:
		return nil
	case state.NeedsDenied || len(checked.Needs) > 0 || slices.ContainsFunc(checked.Results, doubtful):
		return os.RemoveAll(marker)
	}
	return writeMarker(marker, checked.Results)
}

// measureBase runs the checks on the base, unless they recently passed there.
func (p *Performer) measureBase(ctx context.Context, state run.State, marker string) (run.Event, error) {
	step, start := state.Pending, time.Now()
	if leftOut, found := readMarker(marker); found && !step.Fresh {
		if len(state.Terms.Setup) > 0 { // this slot may lack it
			event, err := p.checkStep(ctx, state, toolchain.Trusted, func(int, config.Check) bool { return false })
			if checked, _ := event.(run.Checked); err != nil || checked.Unfinished || checked.FailedSetup() != nil {
				return event, err
			}
		}
		cached := run.Checked{Tree: step.Tree, Took: since(start), Cached: true}
		for i, c := range state.Terms.Checks {
			result := check.Result{Command: c.Run, Dir: c.Dir, Status: check.Passed}
			if result.Unrun = leftOut[i]; !onBase(state)(i, c) || result.Unrun != "" {
				result.Status = check.Skipped
			}
			cached.Results = append(cached.Results, result)
		}
		return cached, nil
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

// readMarker returns why each check that a recent baseline went without was left out, by the check's index.
func readMarker(marker string) (leftOut map[int]string, found bool) {
	data, err := os.ReadFile(marker)
	found = err == nil && recent(marker) && json.Unmarshal(data, &leftOut) == nil
	return leftOut, found
}

func recent(marker string) bool {
	info, err := os.Stat(marker)
	return err == nil && time.Since(info.ModTime()).Abs() < baselineLife
}

// writeMarker writes a marker, and clears away those that have expired.
func writeMarker(marker string, results []check.Result) error {
	dir := filepath.Dir(marker)
	if err := privatefs.Dir(dir); err != nil {
		return err
	}
	others, _ := os.ReadDir(dir)
	for _, other := range others {
		if path := filepath.Join(dir, other.Name()); !recent(path) {
			_ = os.Remove(path) // another run may have been quicker
		}
	}
	leftOut := map[int]string{}
	for i, result := range results {
		if result.Unrun != "" {
			leftOut[i] = result.Unrun
		}
	}
	data, err := json.Marshal(leftOut)
	if err != nil {
		return err
	}
	return privatefs.WriteFile(marker, data)
}

// baselineMarker returns the file that stands for this baseline, or "" if the
// checks may reach something that its name cannot describe.
func (p *Performer) baselineMarker(ctx context.Context, state run.State) (string, error) {
	terms, access := state.Terms, state.Terms.Access.For(state.Terms.Checks...)
	if late := len(state.Pending.Checks) > 0; late || access.OpensChecks() || len(terms.View.ChecksRead) > 0 {
		return "", nil
	}
	sum := sha256.New()
	for _, part := range []any{terms.Base.Tree, terms.Root, terms.Setup, terms.Checks, terms.View, terms.Sandbox} {
		if err := json.NewEncoder(sum).Encode(part); err != nil {
			return "", err
		}
	}
	if err := p.stampGit(ctx, sum, state); err != nil {
		return "", err
	}
	fmt.Fprintf(sum, "%q\n", terms.Allowed)
	if err := p.stampTools(ctx, sum, terms); err != nil {
		return "", err
	}
	return filepath.Join(p.toolchainCache(), "baselines", fmt.Sprintf("%s-%x", baselineFormat, sum.Sum(nil))), nil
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
	for _, dir := range filepath.SplitList(tools.Env.Get("PATH")) {
		stamp(sum, dir)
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
