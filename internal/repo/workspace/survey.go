package workspace

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/repo"
)

// latestSurveyFile holds a copy of the view's newest survey, of whichever base.
func (r *Repo) latestSurveyFile(view repo.View) string { return r.surveyFile(repo.Base{}, view) }

// resurvey derives the survey of tree from the view's latest, in time proportional to their
// difference. It reports false if the whole tree must be read.
func (r *Repo) resurvey(ctx context.Context, tree string, view repo.View, rules exclude.Rules) (survey, bool) {
	last, err := loadSurvey(r.latestSurveyFile(view))
	if err != nil || last.Base.Full == "" {
		return survey{}, false
	}
	hidden, changed, err := r.hiddenIn(ctx, tree, last.Base, rules)
	if err != nil || len(committedCheckouts(slices.Concat(hidden, last.Base.Hidden))) > 0 {
		return survey{}, false
	}
	for name := range changed {
		if rules.Scrubs(name) { // its content decides
			return survey{}, false
		}
	}
	next, ok := shapeAfter(last, changed)
	if !ok {
		return survey{}, false
	}
	for _, declared := range view.Dependencies {
		dir := path.Clean(declared)
		for name := range changed {
			if under(dir, name) || under(name, dir) {
				return survey{}, false
			}
		}
	}
	top, err := r.store.Fields(ctx, "ls-tree", "-z", "--name-only", tree)
	return survey{
		Base:         split{Full: tree, Hidden: hidden},
		Dependencies: last.Dependencies,
		Top:          top,
		Shape:        next,
	}, err == nil
}

// hiddenIn returns the excluded files of tree, given those of another, and the
// paths at which the two differ, with their modes in tree.
func (r *Repo) hiddenIn(
	ctx context.Context,
	tree string,
	known split,
	rules exclude.Rules,
) (hidden []entry, changed map[string]string, err error) {
	changed = map[string]string{}
	err = eachDifference(ctx, r.store, func(d difference) {
		changed[d.Path] = d.Mode
		if d.Mode != modeAbsent && known.hides(rules, d) {
			hidden = append(hidden, d.entry)
		}
	}, "diff-tree", "-r", "-z", known.Full, tree)
	for _, e := range known.Hidden {
		if changed[e.Path] == "" {
			hidden = append(hidden, e)
		}
	}
	slices.SortFunc(hidden, func(a, b entry) int { return strings.Compare(a.Path, b.Path) })
	return hidden, changed, err
}
