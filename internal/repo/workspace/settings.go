package workspace

import (
	"context"
	"io"
	"slices"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/settingsfile"
)

// A settings file of the base that holds no credential is an ordinary file. One that does is
// among the Hidden files, and the visible tree has a stand-in for it without the credentials.

// A fileChange gives a file's new content, or false to leave the file out.
type fileChange func(e entry, text string) (string, bool)

// readSettings returns the contents of files by their ids. It cuts a file short past the size that can be scrubbed.
func (r *Repo) readSettings(ctx context.Context, files ...[]entry) (map[string]string, error) {
	texts := map[string]string{}
	err := eachBlob(ctx, r.store, slices.Concat(files...), func(e entry, _ int64, content io.Reader) error {
		text, err := io.ReadAll(io.LimitReader(content, settingsfile.MaxSize+1))
		texts[e.ID] = string(text)
		return err
	})
	return texts, err
}

// rewriteFiles stores what change makes of each file, and returns the new entries.
func (r *Repo) rewriteFiles(
	ctx context.Context,
	files []entry,
	texts map[string]string,
	change fileChange,
) (changed []entry, err error) {
	for _, e := range files {
		text, ok := change(e, texts[e.ID])
		if !ok {
			continue
		}
		if text != texts[e.ID] {
			if e.ID, err = writeObject(ctx, r.store, "blob", text); err != nil {
				return nil, err
			}
		}
		changed = append(changed, e)
	}
	return changed, nil
}

func holdsCredential(name, text string) bool {
	shown, ok := settingsfile.Scrub(name, text)
	return !ok || shown != text
}

// withholds reports whether a base's entry is excluded, or may have to be for its content.
func withholds(rules exclude.Rules, name, mode string) bool {
	return rules.Excludes(name, mode == modeGitlink) || mode != modeGitlink && rules.Scrubs(name)
}

// settingsAmong returns those of the hidden files that can have a stand-in.
func (d treeConverter) settingsAmong(hidden []entry) []entry {
	var settings []entry
	for _, e := range hidden {
		if e.regular() && d.rules.Scrubs(d.prefix+e.Path) {
			settings = append(settings, e)
		}
	}
	if len(settings) == 0 {
		return nil
	}
	nested := committedCheckouts(hidden)
	return slices.DeleteFunc(settings, func(e entry) bool {
		return slices.ContainsFunc(nested, func(dir string) bool { return under(dir, e.Path) })
	})
}

// concealBase takes the settings files that need no hiding out of parts.Hidden, and makes parts.Visible.
func (d treeConverter) concealBase(ctx context.Context, parts *split) error {
	settings := d.settingsAmong(parts.Hidden)
	texts, err := d.readSettings(ctx, settings)
	if err != nil {
		return err
	}
	parts.Hidden = slices.DeleteFunc(parts.Hidden, func(e entry) bool {
		return e.Mode == modeSymlink && d.rules.Scrubs(d.prefix+e.Path) ||
			slices.Contains(settings, e) && !holdsCredential(e.Path, texts[e.ID])
	})
	var unreadable []string
	for _, e := range settings {
		if _, ok := settingsfile.Scrub(e.Path, texts[e.ID]); !ok {
			unreadable = append(unreadable, d.prefix+e.Path)
		}
	}
	if len(unreadable) > 0 {
		d.warn("agents and checks do without the settings in %s, because landrail cannot tell where a credential "+
			"may be there; commit it as valid UTF-8 in its format, with each credential on one line",
			summarize(unreadable))
	}
	parts.Visible, err = d.conceal(ctx, parts.Full, parts.Hidden, parts.Hidden)
	return err
}

// conceal returns tree with stand-ins, or nothing, for its hidden files. Originals are the base's.
func (d treeConverter) conceal(ctx context.Context, tree string, hidden, originals []entry) (string, error) {
	standIns, err := d.standIns(ctx, d.settingsAmong(hidden), originals)
	if err != nil {
		return "", err
	}
	removals := make([]entry, len(hidden))
	for i, e := range hidden {
		removals[i] = entry{Path: e.Path, Mode: modeAbsent}
	}
	return d.edit(ctx, tree, append(removals, standIns...))
}

// standIns returns the files without the credentials that they have in the base.
func (d treeConverter) standIns(ctx context.Context, files, originals []entry) ([]entry, error) {
	return d.againstBase(ctx, files, originals, func(name, original, text string) (string, bool) {
		_, readable := settingsfile.Scrub(name, original)
		_, shown := settingsfile.Compare(name, original, text)
		return shown, readable
	})
}

// againstBase rewrites those of the files that the base hides as settings, given the base's text too.
func (d treeConverter) againstBase(
	ctx context.Context,
	files, originals []entry,
	change func(name, original, text string) (string, bool),
) ([]entry, error) {
	if len(files) == 0 {
		return nil, nil
	}
	originals = d.settingsAmong(originals)
	files = slices.DeleteFunc(
		slices.Clone(files),
		func(e entry) bool { return !e.regular() || !hasPath(originals, e.Path) },
	)
	if len(files) == 0 {
		return nil, nil
	}
	texts, err := d.readSettings(ctx, files, originals)
	if err != nil {
		return nil, err
	}
	return d.rewriteFiles(ctx, files, texts, func(e entry, text string) (string, bool) {
		original := originals[slices.IndexFunc(originals, func(o entry) bool { return o.Path == e.Path })]
		return change(e.Path, texts[original.ID], text)
	})
}

func hasPath(entries []entry, name string) bool {
	return slices.ContainsFunc(entries, func(e entry) bool { return e.Path == name })
}

// hides reports whether a file that differs from the base's is hidden. What an
// agent writes in a settings file is no secret from it, so there the base decides.
func (base split) hides(rules exclude.Rules, d difference) bool {
	if d.before.Mode != modeAbsent && rules.Scrubs(d.Path) {
		return hasPath(base.Hidden, d.Path)
	}
	return rules.Excludes(d.Path, d.Mode == modeGitlink)
}

// restoreCredentials completes full, which is given with edits that were made to stand-ins. An
// edit that would lose a credential or move it is undone, and its path is returned.
func (d treeConverter) restoreCredentials(
	ctx context.Context,
	given, full string,
	originals []entry,
) (restored string, refused []string, err error) {
	settings := d.settingsAmong(originals)
	if len(settings) == 0 {
		return full, nil, nil
	}
	var before, edited []entry
	err = eachDifference(ctx, d.store, func(change difference) {
		if hasPath(settings, change.Path) {
			before, edited = append(before, change.before), append(edited, change.entry)
		}
	}, "diff-tree", "-r", "-z", given, full)
	if err != nil {
		return "", nil, err
	}
	merged, err := d.againstBase(ctx, edited, originals, settingsfile.Restore)
	if err != nil {
		return "", nil, err
	}
	before = slices.DeleteFunc(before, func(e entry) bool { return hasPath(merged, e.Path) })
	restored, err = d.edit(ctx, full, slices.Concat(before, merged))
	return restored, paths(before), err
}

// forReading returns two trees as a diff may show them: the settings files that differ lack the
// credentials that they have in from. It also lists those files.
func (r *Repo) forReading(ctx context.Context, from, to string) (shownFrom, shownTo string, names []string, err error) {
	all, err := r.count(ctx, from, to)
	if err != nil {
		return "", "", nil, err
	}
	var before, after []entry
	for _, c := range all {
		if c.before.regular() && settingsfile.Is(c.Path) {
			if before = append(before, c.before); c.regular() {
				after = append(after, c.entry)
			}
		}
	}
	texts, err := r.readSettings(ctx, before, after)
	if err != nil {
		return "", "", nil, err
	}
	originals := map[string]string{}
	before, err = r.rewriteFiles(ctx, before, texts, func(e entry, text string) (string, bool) {
		originals[e.Path] = text
		shown, _ := settingsfile.Compare(e.Path, text, text)
		return shown, shown != text
	})
	if err != nil {
		return "", "", nil, err
	}
	after, err = r.rewriteFiles(ctx, after, texts, func(e entry, text string) (string, bool) {
		_, shown := settingsfile.Compare(e.Path, originals[e.Path], text)
		return shown, shown != text
	})
	if err != nil {
		return "", "", nil, err
	}
	if shownFrom, err = r.edit(ctx, from, before); err != nil {
		return "", "", nil, err
	}
	shownTo, err = r.edit(ctx, to, after)
	return shownFrom, shownTo, paths(before), err
}

// gainedCredentials lists the settings files of to that differ from those of from and hold a credential.
func (r *Repo) gainedCredentials(ctx context.Context, from, to string) ([]string, error) {
	changed, err := r.changedEntries(ctx, from, to)
	if err != nil {
		return nil, err
	}
	changed = slices.DeleteFunc(changed, func(e entry) bool { return !e.regular() || !settingsfile.Is(e.Path) })
	texts, err := r.readSettings(ctx, changed)
	return paths(slices.DeleteFunc(changed, func(e entry) bool { return !holdsCredential(e.Path, texts[e.ID]) })), err
}
