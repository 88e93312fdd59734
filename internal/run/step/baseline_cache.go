package step

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
)

// A green baseline is remembered as a file, named by all that it depended on.
const (
	baselineFormat = "v5"
	baselineLife   = 24 * time.Hour
	// measuredFile is written by each baseline that really ran and passed.
	measuredFile = "measured"
)

// markers are the files that may stand for the checks of one tree. Both are "" if nothing may be remembered.
type markers struct {
	// measured is from a baseline, and holds only for the commits and refs that git showed then.
	measured string
	// carried is from a candidate whose checks ran no git. It holds for any commit with that tree.
	carried string
}

// A marker is what is remembered of each check, by its index.
type marker map[int]rememberedCheck

// A rememberedCheck is a check that passed or was left out.
type rememberedCheck struct {
	Unrun     string       `json:"unrun,omitempty"`
	Uncounted string       `json:"uncounted,omitempty"`
	Tests     *check.Tests `json:"tests,omitempty"`
	// List is the content of the file that Tests names, which belongs to another run.
	List []byte `json:"list,omitempty"`
}

// read returns what is remembered. Results are carried for at most a day after the last
// baseline that really ran, since only that fills the build caches and looks for what checks need.
func (m markers) read() (marker, bool) {
	if remembered, found := readMarker(m.measured); found || m.carried == "" {
		return remembered, found
	}
	if !recent(filepath.Join(filepath.Dir(m.carried), measuredFile)) {
		return nil, false
	}
	return readMarker(m.carried)
}

func readMarker(file string) (remembered marker, found bool) {
	data, err := os.ReadFile(file)
	found = err == nil && recent(file) && json.Unmarshal(data, &remembered) == nil
	return remembered, found
}

func recent(file string) bool {
	info, err := os.Stat(file)
	return err == nil && time.Since(info.ModTime()).Abs() < baselineLife
}

// doubtful reports whether a result must be measured again rather than remembered.
func doubtful(r check.Result) bool {
	return r.Red() || len(r.Denied) > 0 && r.Status != check.Skipped ||
		r.Status == check.Passed && r.Tests != nil && r.Tests.Failed > 0
}

// rememberBaseline writes the marker of a baseline that has just passed, and removes the markers for any other.
// One that raises a question is not remembered, or the next run would go on without asking.
func (p *Performer) rememberBaseline(files markers, state run.State, checked run.Checked) error {
	switch {
	case files.measured == "" || checked.Cached:
		return nil
	case state.NeedsDenied || len(checked.Needs) > 0 || slices.ContainsFunc(checked.Results, doubtful):
		return errors.Join(os.RemoveAll(files.measured), os.RemoveAll(files.carried))
	}
	if err := p.writeMarker(files.measured, state, checked.Results); err != nil {
		return err
	}
	return privatefs.WriteFile(filepath.Join(filepath.Dir(files.measured), measuredFile), nil)
}

// carryForward remembers a candidate's results as the baseline of whatever commit comes to have its tree.
func (p *Performer) carryForward(ctx context.Context, state run.State, results []check.Result) error {
	worthIt := func(r check.Result) bool { return r.Tests != nil || r.Took >= slowCheck }
	tree := state.Pending.Tree
	if state.Pending.Kind != run.Check || tree == state.Terms.Base.Tree || state.NeedsDenied ||
		!slices.ContainsFunc(results, worthIt) {
		return nil
	}
	for i, c := range state.Terms.Checks {
		result := results[i]
		asOnBase := c.Kind() == config.ShellCheck && result.Status == check.Passed && !result.UsedGit
		if runsFirst(state.Terms, c) && (!asOnBase || doubtful(result)) {
			return nil
		}
	}
	files, err := p.baselineMarkers(ctx, state, tree)
	if err != nil || files.carried == "" {
		return err
	}
	return p.writeMarker(files.carried, state, results)
}

// writeMarker writes a marker, and clears away those that have expired.
func (p *Performer) writeMarker(file string, state run.State, results []check.Result) error {
	dir := filepath.Dir(file)
	if err := privatefs.Dir(dir); err != nil {
		return err
	}
	others, _ := os.ReadDir(dir)
	for _, other := range others {
		if path := filepath.Join(dir, other.Name()); !recent(path) {
			_ = os.Remove(path) // another run may have been quicker
		}
	}
	remembered := marker{}
	for i, result := range results {
		if !runsFirst(state.Terms, state.Terms.Checks[i]) {
			continue
		}
		one := rememberedCheck{Unrun: result.Unrun, Uncounted: result.Uncounted, Tests: result.Tests}
		if result.Tests != nil && state.Terms.Sealed { // the cache is not sealed
			return nil
		}
		if result.Tests != nil && result.Tests.List.Name != "" {
			var err error
			if one.List, err = os.ReadFile(filepath.Join(p.deps.Logs, result.Tests.List.Name)); err != nil {
				return err
			}
		}
		remembered[i] = one
	}
	data, err := json.Marshal(remembered)
	if err != nil {
		return err
	}
	return privatefs.WriteFile(file, data)
}

// recall returns the results that a marker stands for, and gives this run its own copy of each list of tests.
func (p *Performer) recall(state run.State, remembered marker) (results []check.Result, err error) {
	for i, c := range state.Terms.Checks {
		one := remembered[i]
		result := check.Result{Command: c.Run, Dir: c.Dir, Status: check.Skipped, Unrun: one.Unrun}
		if onBase(state)(i, c) && one.Unrun == "" {
			result.Status, result.Tests, result.Uncounted = check.Passed, one.Tests, one.Uncounted
		}
		if result.Tests != nil && result.Tests.List.Name != "" {
			suffix := fmt.Sprintf("-%02d%s", i+1, filepath.Ext(result.Tests.List.Name))
			result.Tests.List, err = p.writeLog(state, suffix, func(list io.Writer) error {
				_, err := list.Write(one.List)
				return err
			})
			if err != nil {
				return nil, err
			}
		}
		results = append(results, result)
	}
	return results, nil
}

// learningArtifacts adds to inspect the learning of what a check creates on the candidate.
// If its results are carried forward, no baseline will run on that tree to learn it.
func (p *Performer) learningArtifacts(state run.State, c config.Check, inspect func(string)) func(string) {
	terms := state.Terms
	terms.Base.Tree = state.Pending.Tree
	return func(written string) {
		if inspect != nil {
			inspect(written)
		}
		p.learnArtifacts(terms, c, written)
	}
}
