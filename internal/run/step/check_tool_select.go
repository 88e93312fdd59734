package step

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/check/testselect"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// chooseChecks returns the checks that a request of the tool asks for, by their index in the terms.
// Each one's command is narrowed to the tests that the request selects.
func (p *Performer) chooseChecks(
	ctx context.Context,
	state run.State,
	request checkRequest,
) (map[int]config.Check, error) {
	if err := (testselect.Selection{Path: request.Path, Name: request.Test}).Validate(); err != nil {
		return nil, err
	}
	chosen := map[int]config.Check{}
	var titles []string
	for i, c := range state.Terms.Checks {
		if state.LeftOut(i) != "" { // the run goes without it
			continue
		}
		titles = append(titles, titleOf(c))
		if slices.Contains([]string{"", c.Name, c.Run, titleOf(c)}, request.Check) {
			chosen[i] = c
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("there is no such check, and no other command can be run; the checks are %q", titles)
	}
	if request.Path != "" || request.Test != "" {
		if err := p.narrowChecks(ctx, state.Candidate.Tree, chosen, request); err != nil || request.Path != "" {
			return chosen, err
		}
	}
	applies, touched := touching(state, state.Candidate.Files), maps.Clone(chosen)
	maps.DeleteFunc(touched, func(i int, _ config.Check) bool { return !applies(i, state.Terms.Checks[i]) })
	switch {
	case len(touched) > 0:
		return touched, nil
	case request.Check != "", len(chosen) == 1:
		return chosen, nil
	}
	return nil, fmt.Errorf("no check applies to your changes yet; give a path, or one of the checks %q", titles)
}

// narrowChecks narrows each check to the request's tests, and removes those that cannot run them.
func (p *Performer) narrowChecks(
	ctx context.Context,
	tree string,
	checks map[int]config.Check,
	request checkRequest,
) error {
	listing, err := p.deps.Repo.List(tree)
	if err != nil {
		return err
	}
	var reasons []string
	deepest := "" // a path belongs to the innermost project that holds it
	for _, i := range slices.Sorted(maps.Keys(checks)) {
		c, selection := checks[i], testselect.Selection{Name: request.Test}
		delete(checks, i)
		files := &treeFiles{ctx: ctx, listing: listing, dir: path.Clean(c.Dir)}
		if request.Path != "" {
			selection.Path, _ = filepath.Rel(files.dir, request.Path) // both are relative
		}
		if c.Kind() == config.BrowserCheck || c.Kind() == config.HookCheck ||
			request.Path != "" && !filepath.IsLocal(selection.Path) {
			continue
		}
		command, err := testselect.Narrow(c.Run, files, selection)
		if files.err != nil {
			return files.err
		} else if err != nil {
			reasons = append(reasons, fmt.Sprintf("\n- %s: %v", titleOf(c), err))
			continue
		}
		if request.Path != "" && len(projectOf(c)) > len(deepest) {
			deepest = projectOf(c)
		}
		c.Run = command
		checks[i] = c
	}
	maps.DeleteFunc(checks, func(_ int, c config.Check) bool { return len(projectOf(c)) < len(deepest) })
	if len(checks) == 0 {
		return errors.New(
			"no check can run only those tests; call again without path and test" + strings.Join(reasons, ""),
		)
	}
	return nil
}

// projectOf returns a check's folder, which is "" for the root.
func projectOf(c config.Check) string { return strings.TrimPrefix(path.Clean("/"+c.Dir), "/") }

// treeFiles are the files below one folder of a stored tree. It keeps its first error.
type treeFiles struct {
	ctx     context.Context
	listing workspace.Listing
	dir     string
	err     error
}

func (f *treeFiles) Find(name string) (found, folder bool) {
	found, folder, err := f.listing.Find(f.ctx, path.Join(f.dir, name))
	f.err = cmp.Or(f.err, err)
	return found, folder
}

func (f *treeFiles) Text(name string) string {
	text, _, err := f.listing.Text(f.ctx, path.Join(f.dir, name))
	f.err = cmp.Or(f.err, err)
	return text
}
