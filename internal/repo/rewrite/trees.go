package rewrite

import (
	"context"
	"path"
	"strings"
)

// A treeFilter turns real trees into those that a sandbox shows. It reads only what differs from the base.
type treeFilter struct {
	*rewriter
	root      *node
	bytesRead int
	cache     map[string]string // the text of the first trees that were read, by raw id

	secret       map[string]bool   // the raw ids of all that was ever at an excluded path
	inBase       map[string]bool   // the raw ids of the files that the base shows; nil until needed
	placeholders map[string]string // by the raw id of what they stand for
}

// A node is one path, across all commits.
type node struct {
	path            string
	base, mergeBase version
	children        map[string]*node // nil until the path is met as a folder
	// versions has what the path held other than in the base, and what is shown for it once that is known.
	versions map[entry]*entry

	excluded, heldSecret *bool // nil until needed
}

// A version is what a checkout has at a path, as it is stored and as it is shown.
type version struct{ stored, shown entry }

func versionOf(c Checkout) version {
	if c.Stored == "" {
		return version{}
	}
	return version{stored: entryOf(modeFolder, c.Stored), shown: entryOf(modeFolder, c.Shown)}
}

func newTreeFilter(w *rewriter, mergeBase Checkout) *treeFilter {
	f := &treeFilter{
		rewriter: w, root: &node{base: versionOf(w.Base), mergeBase: versionOf(mergeBase)},
		cache: map[string]string{}, secret: map[string]bool{}, placeholders: map[string]string{},
	}
	for _, id := range w.Excluded {
		f.secret[entryOf(modeFile, id).raw] = true
	}
	return f
}

func (n *node) child(name string) *node {
	found := n.children[name]
	if found == nil {
		name = strings.Clone(name)
		found = &node{path: path.Join(n.path, name)}
		n.children[name] = found
	}
	return found
}

// list returns the entries of a folder, and none for anything else.
func (f *treeFilter) list(folder entry) ([]namedEntry, error) {
	if !folder.isFolder() {
		return nil, nil
	}
	text, cached := f.cache[folder.raw]
	if !cached {
		var err error
		if text, err = f.objects.read(folder.id()); err != nil {
			return nil, err
		}
		if f.bytesRead += len(text); f.bytesRead <= f.Limits.TreeBytes {
			f.cache[strings.Clone(folder.raw)] = text
		}
	}
	return parseTree(text, len(folder.raw))
}

// open gives a node its children, with what the base and the merge base have there.
func (f *treeFilter) open(n *node) error {
	if n.children != nil {
		return nil
	}
	n.children = map[string]*node{}
	for i, folder := range n.checkouts() {
		entries, err := f.list(*folder)
		if err != nil {
			n.children = nil
			return err
		}
		for _, e := range entries {
			*n.child(e.name).checkouts()[i] = e.entry
		}
	}
	return nil
}

// checkouts returns the entries that the base and the merge base have at the path.
func (n *node) checkouts() [4]*entry {
	return [4]*entry{&n.base.stored, &n.base.shown, &n.mergeBase.stored, &n.mergeBase.shown}
}

// scan notes that a commit has e at the node's path, and so on for all that is below it.
func (f *treeFilter) scan(n *node, e entry) error {
	if e == n.base.stored {
		return nil
	}
	if _, seen := n.versions[e]; seen {
		return nil
	}
	if e.isFolder() {
		if err := f.open(n); err != nil {
			return err
		}
		entries, err := f.list(e)
		if err != nil {
			return err
		}
		for _, below := range entries {
			if err := f.scan(n.child(below.name), below.entry); err != nil {
				return err
			}
		}
	} else if f.excludes(n, e) {
		f.secret[strings.Clone(e.raw)] = true
	}
	if n.versions == nil {
		n.versions = map[entry]*entry{}
	}
	n.versions[e.clone()] = nil
	return nil
}

// excludes reports whether the node's path is excluded, when it holds a file or a submodule.
// A settings file counts, since an old version may hold a token.
func (f *treeFilter) excludes(n *node, e entry) bool {
	if e.mode == modeGitlink {
		return f.Rules.Excludes(n.path, true)
	}
	if n.excluded == nil {
		hiddenInBase := n.base.stored != entry{} && !n.base.stored.isFolder() && n.base.shown == entry{}
		n.excluded = new(hiddenInBase || f.Rules.Excludes(n.path, false) || f.Rules.Scrubs(n.path))
	}
	return *n.excluded
}

// show returns what a sandbox shows for a scanned entry, and puts that in the pack.
func (f *treeFilter) show(ctx context.Context, n *node, e entry) (shown entry, err error) {
	if e == n.base.stored {
		return n.base.shown, nil
	}
	if known := n.versions[e]; known != nil {
		return *known, nil
	}
	if e.isFolder() {
		shown, err = f.showFolder(ctx, n, e)
	} else {
		shown, err = f.showFile(ctx, n, e)
	}
	n.versions[e.clone()] = new(shown.clone())
	return shown, err
}

func (f *treeFilter) showFolder(ctx context.Context, n *node, folder entry) (entry, error) {
	entries, err := f.list(folder)
	if err != nil {
		return entry{}, err
	}
	kept, same, sorted := entries[:0], true, true
	for _, e := range entries {
		shown, err := f.show(ctx, n.child(e.name), e.entry)
		if err != nil {
			return entry{}, err
		}
		same = same && shown == e.entry
		if shown != (entry{}) {
			kept = append(kept, namedEntry{name: e.name, entry: shown})
			sorted = sorted && shown.isFolder() == e.isFolder() // a submodule is shown as a folder
		}
	}
	switch {
	case same:
		f.pack.copy(folder.id())
		return folder, nil
	case len(kept) == 0:
		return entry{}, nil
	case !sorted:
		sortTree(kept)
	}
	return entryOf(modeFolder, f.pack.add(treeObject, formatTree(kept))), nil
}

func (f *treeFilter) showFile(ctx context.Context, n *node, file entry) (entry, error) {
	inMergeBase := file == n.mergeBase.stored && n.mergeBase.shown != entry{}
	switch excluded := f.excludes(n, file); {
	case inMergeBase && (excluded || file.mode == modeGitlink): // without its credentials, or as a folder
		return n.mergeBase.shown, f.copy(n.mergeBase.shown)
	case excluded && file.mode != modeGitlink && f.Rules.Scrubs(n.path):
		return f.withhold(file), nil
	case excluded:
		return entry{}, nil
	case file.mode == modeGitlink:
		return file, nil
	}
	if err := f.listBase(ctx); err != nil {
		return entry{}, err
	}
	switch {
	case f.heldSecret(n) && !f.inBase[file.raw]:
	case inMergeBase:
		return n.mergeBase.shown, f.copy(n.mergeBase.shown)
	case f.inBase[file.raw]:
		return file, nil
	case f.OldContent:
		if found, err := f.objects.has(file.id()); found || err != nil {
			f.pack.copy(file.id())
			return file, err
		}
	}
	return f.withhold(file), nil
}

// withhold returns the placeholder for a version of a file.
func (f *treeFilter) withhold(file entry) entry {
	if f.placeholders[file.raw] == "" {
		text := placeholder(len(f.placeholders) + 1)
		f.placeholders[strings.Clone(file.raw)] = f.pack.add(blobObject, text)
	}
	return entryOf(file.mode, f.placeholders[file.raw])
}

// heldSecret reports whether the path ever held the content of an excluded file, as before a rename.
// Its other versions are then likely to hold the same secret.
func (f *treeFilter) heldSecret(n *node) bool {
	if n.heldSecret == nil {
		n.heldSecret = new(false)
		for e := range n.versions {
			if f.secret[e.raw] && !f.inBase[e.raw] {
				*n.heldSecret = true
			}
		}
	}
	return *n.heldSecret
}

// listBase fills inBase. An empty file counts, since it gives nothing away.
func (f *treeFilter) listBase(ctx context.Context) error {
	if f.inBase != nil {
		return nil
	}
	f.inBase = map[string]bool{entryOf(modeFile, f.pack.add(blobObject, "")).raw: true}
	return f.Git.Each(ctx, func(line string) {
		header, _, _ := strings.Cut(line, "\t") // mode type id
		f.inBase[entryOf(modeFile, header[strings.LastIndexByte(header, ' ')+1:]).raw] = true
	}, "ls-tree", "-r", "-z", f.Base.Shown)
}

// copy puts an entry that a checkout shows in the pack, with all that is below it.
func (f *treeFilter) copy(e entry) error {
	if e.mode == modeGitlink || f.inBase[e.raw] {
		return nil
	}
	f.pack.copy(e.id())
	entries, err := f.list(e)
	for _, below := range entries {
		if err == nil {
			err = f.copy(below.entry)
		}
	}
	return err
}
