package workspace

import (
	"context"
	"strings"
)

// expectAll makes the scan look for every path of the index, which git lists.
func (w *scan) expectAll(ctx context.Context, c checkout) error {
	return c.git.Each(ctx, func(line string) {
		_, name, _ := strings.Cut(line, "\t")
		name = strings.Clone(name)
		w.unseen[name] = strings.HasPrefix(line, modeGitlink)
		if dir := folderOf(name); dir != "" && !w.folders[dir] {
			for dir := range parents(name) {
				w.folders[dir] = true
			}
		}
	}, "ls-files", "-z", "--stage")
}

// expectChanged makes the scan look only in the folders that differ from the index.
func (w *scan) expectChanged(compared *comparedIndex) {
	for dir, unchanged := range compared.Folders {
		w.folders[dir] = true
		if unchanged && !compared.Folders[folderOf(dir)] {
			w.unchanged[dir] = true
		}
	}
	last, skip := "", false
	for _, e := range compared.whole.Entries() {
		if dir := folderOf(e.Path()); dir != last {
			last, skip = dir, compared.Folders[dir]
		}
		if !skip {
			w.unseen[e.Path()] = e.IsSubmodule()
		}
	}
}

// missUnreached counts the files of the unchanged folders that the walk did not come to as not met.
func (w *scan) missUnreached(compared *comparedIndex) {
	if len(w.unchanged) == 0 {
		return
	}
	for _, e := range compared.whole.Entries() {
		for dir := range parents(e.Path()) {
			if w.unchanged[dir] {
				w.unseen[e.Path()] = false
			}
		}
	}
}

// folderOf returns the folder that a slash path lies in, or "" at the top.
func folderOf(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }
