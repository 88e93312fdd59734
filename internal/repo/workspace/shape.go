package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/repo"
)

// A shape is how a checkout of a base differs from its tree: by submodules, LFS
// files, conversions and objects that a partial clone lacks. All of it is done
// to trees, so checkouts and the sandbox's git still take blobs byte for byte.
type shape struct {
	Conversion repo.Conversion
	Attributes []entry // the base's .gitattributes files
	Submodules []entry
	// Inward and Outward say whether any file may change on its way into git, or out of it.
	Inward, Outward bool
	Pointers        map[string]string // LFS pointers, by the id of the content that is shown for them
	LargeBytes      int64             // the size of that content
	Missing         []string          // the files that a partial clone lacks

	Excluded []string // inside submodules
	Warnings []string
	Awaited  []string // files of the host whose arrival may lift a warning

	earlier *survey // of another base with the same attributes and submodules
}

// note adds to the shape what one line of ls-tree says about attributes and submodules.
func (sh *shape) note(header, name string) {
	switch {
	case strings.HasPrefix(header, modeGitlink):
		sh.Submodules = append(sh.Submodules, listed(header, name))
	case strings.HasPrefix(header, "100") && isAttributes(name):
		sh.Attributes = append(sh.Attributes, listed(header, name))
	}
}

// shapeAfter returns what note would find in a tree that differs from last's at
// these paths, given with their new modes. It reports false if it cannot tell.
func shapeAfter(last survey, changed map[string]string) (shape, bool) {
	sh := last.Shape
	for name, mode := range changed {
		if mode == modeGitlink || isAttributes(name) ||
			slices.ContainsFunc(sh.Submodules, func(e entry) bool { return e.Path == name }) {
			return shape{}, false
		}
	}
	return shape{Attributes: sh.Attributes, Submodules: sh.Submodules, earlier: &last}, len(sh.Missing) == 0
}

// bare reports whether a checkout holds exactly the files of the tree, with nothing converted.
func (sh *shape) bare() bool { return !sh.Inward && len(sh.Submodules)+len(sh.Missing) == 0 }

func (sh *shape) warn(format string, args ...any) {
	sh.Warnings = append(sh.Warnings, fmt.Sprintf(format, args...))
}

func isAttributes(name string) bool { return path.Base(name) == ".gitattributes" }

func (e entry) regular() bool { return strings.HasPrefix(e.Mode, "100") }

func listed(header, name string) entry {
	fields := strings.Fields(header) // mode type id
	return entry{Path: name, Mode: fields[0], ID: fields[2]}
}

func (r *Repo) eachEntry(ctx context.Context, tree string, visit func(entry)) error {
	return r.store.Each(ctx, func(line string) {
		header, name, _ := strings.Cut(line, "\t")
		visit(listed(header, name))
	}, "ls-tree", "-r", "-z", tree)
}

// summarize names the first of a list, and counts the rest.
func summarize(names []string) string {
	if len(names) == 1 {
		return fmt.Sprintf("%q", names[0])
	}
	return fmt.Sprintf("%q and %d more", names[0], len(names)-1)
}

// Prepare says what the copies of base lack, and lists the excluded files in
// its submodules. It first takes in whatever the user has fetched since.
func (r *Repo) Prepare(ctx context.Context, base repo.Base, view repo.View) (warnings, excluded []string, err error) {
	found, err := r.freshSurvey(ctx, base, view)
	if base.Filtered != "" {
		found.Shape.warn(
			"the run leaves out whatever is uncommitted in %s, since your checkout may hold a file that has "+
				"a git filter decrypted; commit it first if the agent needs it",
			base.Filtered,
		)
	}
	return found.Shape.Warnings, found.Shape.Excluded, err
}

func (r *Repo) freshSurvey(ctx context.Context, base repo.Base, view repo.View) (survey, error) {
	file := r.surveyFile(base, view)
	last, _ := loadSurvey(file) // survey replaces one that cannot be read
	if slices.ContainsFunc(last.Shape.Awaited, func(file string) bool { return has(file, "") }) {
		if err := os.RemoveAll(file); err != nil {
			return survey{}, err
		}
	}
	return r.survey(ctx, base, view)
}

// A treeConverter turns trees into what a checkout holds, and edits back into trees.
type treeConverter struct {
	*Repo
	*shape
	rules     exclude.Rules
	prefix    string  // of a submodule's paths in the outermost repository
	originals []entry // the base's hidden files, for restore
}

// convertBase completes a shape that has noted every entry of parts.Full, and
// makes parts.Visible what a checkout holds.
func (d treeConverter) convertBase(ctx context.Context, base repo.Base, parts *split) error {
	if base.Plain {
		*d.shape = shape{Warnings: d.Warnings} // no git has had a say in these files
		return nil
	}
	d.Conversion = base.Conversion
	if d.followEarlier(ctx, parts) {
		return d.keep("bases", parts.Visible)
	}
	lacking, err := d.lacking(ctx, parts.Full)
	if err != nil {
		return err
	}
	d.Attributes = slices.DeleteFunc(d.Attributes, func(e entry) bool { return lacking[e.ID] })
	if err := d.readAttributes(ctx); err != nil {
		return err
	}
	entries := slices.DeleteFunc(
		slices.Clone(d.Submodules),
		func(e entry) bool { return slices.Contains(parts.Hidden, e) },
	)
	var omitted []entry
	if d.Outward || len(lacking) > 0 {
		err = d.eachEntry(ctx, parts.Visible, func(e entry) {
			if lacking[e.ID] {
				d.Missing, omitted = append(d.Missing, e.Path), append(omitted, entry{Path: e.Path, Mode: modeAbsent})
			} else if e.regular() {
				entries = append(entries, e)
			}
		})
		if err != nil {
			return err
		}
	}
	if len(omitted) > 0 {
		d.warn(
			"this partial clone has not fetched %s, so agents and checks do without; "+
				"`git sparse-checkout add FOLDER` fetches a folder",
			summarize(d.Missing),
		)
		d.Awaited = append(d.Awaited, d.common)
	}
	shown, err := d.convertEntries(ctx, entries, parts)
	if err != nil || len(shown)+len(omitted) == 0 {
		return err
	}
	parts.Visible, err = d.edit(ctx, parts.Visible, append(omitted, shown...))
	if err != nil {
		return err
	}
	return d.keep("bases", parts.Visible)
}

// followEarlier converts only what differs from an earlier base, and reports whether that was
// enough. It is not enough if there are warnings, because they describe the whole base.
func (d treeConverter) followEarlier(ctx context.Context, parts *split) bool {
	last := d.earlier
	d.earlier = nil
	if last == nil || last.Shape.Conversion != d.Conversion || len(last.Shape.Warnings) > 0 ||
		has(d.dir, partialMark) ||
		!last.Shape.Outward && len(last.Base.Filled) == 0 {
		return false
	}
	trial, next := last.Shape, *parts
	err := (treeConverter{Repo: d.Repo, shape: &trial, rules: d.rules, prefix: d.prefix}).follow(ctx, last.Base, &next)
	if err != nil || len(trial.Warnings) > 0 {
		return false
	}
	*d.shape, *parts = trial, next
	return true
}

// convertEntries returns what a checkout holds in place of the entries, where that
// differs, and adds the submodules that it fills to parts.
func (d treeConverter) convertEntries(ctx context.Context, entries []entry, parts *split) (shown []entry, err error) {
	var files []entry
	for _, e := range entries {
		switch {
		case e.Mode == modeGitlink:
			tree, err := d.fill(ctx, parts.Full, e)
			if err != nil {
				return nil, err
			} else if tree != "" {
				shown, parts.Filled = append(
					shown,
					entry{Path: e.Path, Mode: modeFolder, ID: tree},
				), append(
					parts.Filled,
					e.Path,
				)
			}
		case e.regular() && d.Outward:
			files = append(files, e)
		}
	}
	converted, err := d.outward(ctx, files)
	return append(shown, converted...), err
}

// converter returns a treeConverter with a copy of the base's shape, because a conversion adds to
// the shape and only the base's is reported.
func (s *Slot) converter() treeConverter {
	own := s.survey.Shape
	return treeConverter{Repo: s.repo, shape: &own, rules: s.rules, originals: s.survey.Base.Hidden}
}

// show computes parts.Visible for a tree whose Full and Hidden are known.
func (s *Slot) show(ctx context.Context, parts *split) (err error) {
	if s.survey.Shape.bare() {
		parts.Visible, err = s.converter().conceal(ctx, parts.Full, parts.Hidden, s.survey.Base.Hidden)
		return err
	}
	return s.converter().follow(ctx, s.survey.Base, parts)
}

// follow computes parts.Visible from that of base, in time proportional to their difference.
func (d treeConverter) follow(ctx context.Context, base split, parts *split) error {
	parts.Filled = slices.Clone(base.Filled)
	var removed, set, hidden []entry
	err := eachDifference(ctx, d.store, func(change difference) {
		parts.Filled = slices.DeleteFunc(parts.Filled, func(dir string) bool { return dir == change.Path })
		removed = append(removed, entry{Path: change.Path, Mode: modeAbsent})
		switch {
		case change.Mode == modeAbsent:
		case base.hides(d.rules, change):
			hidden = append(hidden, change.entry)
		default:
			set = append(set, change.entry)
		}
	}, "diff-tree", "-r", "-z", base.Full, parts.Full)
	if err != nil {
		return err
	}
	standIns, err := d.standIns(ctx, hidden, base.Hidden)
	if err != nil {
		return err
	}
	set = append(set, standIns...)
	shown, err := d.convertEntries(ctx, set, parts)
	if err != nil {
		return err
	}
	parts.Visible, err = d.edit(ctx, base.Visible, slices.Concat(removed, set, shown))
	return err
}

// restore returns the full tree for visible, which was edited from given, and
// the edits that it cannot hold.
func (d treeConverter) restore(
	ctx context.Context,
	given split,
	visible string,
) (full string, dropped []string, err error) {
	if d.bare() && len(d.settingsAmong(given.Hidden)) == 0 {
		full, err = d.edit(ctx, visible, given.Hidden)
		return full, nil, err
	}
	kept, edits, err := d.surviving(ctx, given.Filled, visible)
	if err != nil {
		return "", nil, err
	}
	err = eachDifference(ctx, d.store, func(change difference) {
		if slices.ContainsFunc(kept, func(dir string) bool { return under(dir, change.Path) }) ||
			slices.ContainsFunc(
				d.Missing,
				func(name string) bool { return under(name, change.Path) || under(change.Path, name) },
			) {
			dropped = append(dropped, change.Path)
		} else {
			edits = append(edits, change.entry)
		}
	}, "diff-tree", "-r", "-z", given.Visible, visible)
	if err != nil {
		return "", nil, err
	}
	if full, err = d.record(ctx, given.Full, edits); err != nil {
		return "", nil, err
	}
	full, refused, err := d.restoreCredentials(ctx, given.Full, full, d.originals)
	return full, append(dropped, refused...), err
}

// record makes edits, which are as a checkout holds them, in a full tree.
func (d treeConverter) record(ctx context.Context, tree string, edits []entry) (string, error) {
	var removed, set, files []entry
	for _, e := range edits {
		if e.Mode == modeAbsent {
			removed = append(removed, e)
		} else if set = append(set, e); e.regular() && d.Inward {
			files = append(files, e)
		}
	}
	normal, err := d.inward(ctx, tree, files)
	if err != nil {
		return "", err
	}
	return d.edit(ctx, tree, slices.Concat(removed, set, normal)) // a folder may take a file's place
}

// inScratch runs work with a folder that is gone afterwards.
func (r *Repo) inScratch(work func(dir string) error) error {
	dir, err := os.MkdirTemp(r.dir, "scratch-")
	if err != nil {
		return err
	}
	return errors.Join(work(dir), os.RemoveAll(dir))
}
