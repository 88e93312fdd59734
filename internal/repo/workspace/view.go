package workspace

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
)

// A split is a full tree, divided into what a checkout shows and what is excluded.
type split struct {
	Full    string
	Visible string   // Full less Hidden, as a checkout holds it
	Hidden  []entry  // the excluded files, and the settings files that hold a credential
	Filled  []string // the submodules whose files are in Visible
}

// surveyFormat changes with the fields of surveyRecord.
const surveyFormat = "3"

// A survey is what one pass over a base found, cached per base and view.
type survey struct {
	Base         split
	Dependencies []string // the view's, less those that are tracked, excluded or inside another
	Tag          string   // no longer set, but a stored field
	Shape        shape
	Top          []string // the names in the root folder, which spare ReadFile most processes
}

// Import copies the base's tree into the store, where the user's gc cannot
// reach it, and returns the paths in it that view excludes.
func (r *Repo) Import(ctx context.Context, base repo.Base, view repo.View) (excluded []string, err error) {
	found, err := r.survey(ctx, base, view)
	if err != nil {
		return nil, err
	}
	for _, e := range found.Base.Hidden {
		excluded = append(excluded, e.Path)
	}
	return excluded, ctx.Err()
}

func (r *Repo) surveyFile(base repo.Base, view repo.View) string {
	return filepath.Join(
		r.dir,
		"surveys",
		digest(
			surveyFormat,
			r.root,
			base.Commit,
			base.Tree,
			base.Conversion,
			exclude.Builtins(),
			view.Rules,
			view.Dependencies,
		),
	)
}

func (r *Repo) survey(ctx context.Context, base repo.Base, view repo.View) (survey, error) {
	if err := r.fetch(ctx, base); err != nil {
		return survey{}, err
	}
	file := r.surveyFile(base, view)
	found, err := loadSurvey(file)
	if err == nil && found.Base.Full != "" {
		return found, nil
	}
	rules := exclude.New(view.Rules)
	found, derived := r.resurvey(ctx, base.Tree, view, rules)
	if !derived {
		if found, err = r.surveyWhole(ctx, base.Tree, view, rules); err != nil {
			return survey{}, err
		}
	}
	converter := treeConverter{Repo: r, shape: &found.Shape, rules: rules}
	if err := converter.concealBase(ctx, &found.Base); err != nil {
		return survey{}, err
	}
	if err := converter.convertBase(ctx, base, &found.Base); err != nil {
		return survey{}, err
	}
	record := recordSurvey(found)
	return found, errors.Join(save(file, record), save(r.latestSurveyFile(view), record))
}

func (r *Repo) surveyWhole(
	ctx context.Context,
	tree string,
	view repo.View,
	rules exclude.Rules,
) (found survey, err error) {
	found.Base.Full = tree
	found.Dependencies, err = dependencyFolders(view.Dependencies, rules)
	if err != nil {
		return survey{}, err
	}
	err = r.store.Each(ctx, func(line string) {
		header, name, _ := strings.Cut(line, "\t")
		if top, _, _ := strings.Cut(name, "/"); len(found.Top) == 0 || found.Top[len(found.Top)-1] != top {
			found.Top = append(found.Top, top)
		}
		found.Shape.note(header, name)
		if withholds(rules, name, header[:len(modeGitlink)]) {
			found.Base.Hidden = append(found.Base.Hidden, listed(header, name))
		}
		found.Dependencies = slices.DeleteFunc(
			found.Dependencies,
			func(dir string) bool { return under(dir, name) || under(name, dir) },
		)
	}, "ls-tree", "-r", "-z", tree)
	found.Dependencies = outermost(found.Dependencies)
	if nested := committedCheckouts(found.Base.Hidden); err == nil && len(nested) > 0 {
		found.Base.Hidden, err = r.hideFolders(ctx, tree, nested, found.Base.Hidden)
	}
	return found, err
}

// dependencyFolders cleans the declared names and leaves out the excluded ones.
func dependencyFolders(declared []string, rules exclude.Rules) ([]string, error) {
	var folders []string
	for _, name := range declared {
		dir := path.Clean(name)
		if !fs.ValidPath(dir) || dir == "." || slices.ContainsFunc(strings.Split(dir, "/"), reserved) {
			return nil, fault.New(fault.InvalidConfig,
				"the dependency folder %q is not a folder of the repository", name).
				Then("correct `dependencies` in .landrail/config.yaml")
		}
		if !rules.Excludes(dir, true) {
			folders = append(folders, dir)
		}
	}
	return union(folders), nil
}

func outermost(folders []string) []string {
	return slices.DeleteFunc(slices.Clone(folders), func(dir string) bool {
		return slices.ContainsFunc(folders, func(other string) bool { return other != dir && under(other, dir) })
	})
}

// split divides tree into its visible and its excluded files, in time proportional to its
// difference from the base.
func (s *Slot) split(ctx context.Context, tree string) (split, error) {
	if known, ok := s.splits[tree]; ok {
		return known, nil
	}
	if err := checkIDs(tree); err != nil {
		return split{}, err
	}
	parts := split{Full: tree}
	var err error
	parts.Hidden, _, err = s.repo.hiddenIn(ctx, tree, s.survey.Base, s.rules)
	if err != nil {
		return split{}, err
	}
	if err := s.show(ctx, &parts); err != nil {
		return split{}, err
	}
	s.splits[tree] = parts
	return parts, nil
}
