package workspace

import (
	"context"
	"path"
)

// Reads are what set-up commands opened in the checkout, by slash path. A name
// that they only looked up is not among them.
type Reads struct {
	// Known is false where the system could not tell, or the commands read through git.
	Known bool
	Files map[string]bool
	// Folders has every folder of the checkout, and is true for those that were listed.
	Folders map[string]bool
}

// WatchProbe is shell text for a sandbox on the clean checkout. Unless it has
// run and the watch has seen it, the watch's Reads are not Known: whether a
// read through a mount shows on the host depends on the kernel and the sandbox.
const WatchProbe = `: <.git/HEAD; : .git/*`

// A Delta is how the files of two trees differ.
type Delta struct {
	Edited []string
	// Moved were added or deleted, or are symlinks, which are followed without being opened.
	Moved   []string
	Deletes bool
}

// Delta compares two stored trees.
func (r *Repo) Delta(ctx context.Context, from, to string) (delta Delta, err error) {
	if err := checkIDs(from, to); err != nil || from == to {
		return delta, err
	}
	const symlink = "120000"
	err = eachDifference(ctx, r.store, func(d difference) {
		if d.status == "M" && d.Mode != symlink {
			delta.Edited = append(delta.Edited, d.Path)
		} else {
			delta.Moved = append(delta.Moved, d.Path)
		}
		delta.Deletes = delta.Deletes || d.Mode == modeAbsent
	}, "diff-tree", "-r", "--raw", "-z", "--no-renames", from, to)
	return delta, err
}

// Touch reports whether a change may have reached the commands. A package
// manager lists the folders down to its manifests whatever else they hold, so
// those listings count only if something other than a manifest was read.
func (r Reads) Touch(delta Delta, isManifest func(name string) bool) bool {
	if !r.Known {
		return len(delta.Edited)+len(delta.Moved) > 0
	}
	for _, name := range delta.Edited {
		if r.Files[name] {
			return true
		}
	}
	watched := map[string]bool{}
	toManifests := map[string]bool{}
	onlyManifests := true
	for name := range r.Files {
		if !isManifest(name) {
			// A program looks for its settings by name: at the root, or beside what it reads.
			watched["."], watched[path.Dir(name)], onlyManifests = true, true, false
		}
		for dir := path.Dir(name); !toManifests[dir]; dir = path.Dir(dir) {
			toManifests[dir] = true
		}
	}
	for dir, listed := range r.Folders {
		if listed && (!onlyManifests || !toManifests[dir]) {
			watched[dir] = true
		}
	}
	for _, name := range delta.Moved {
		if r.Files[name] || watched[path.Dir(name)] {
			return true
		}
		// A folder that is new, or a file in it, shows in a listing further up.
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if watched[path.Dir(dir)] && !r.existed(dir) {
				return true
			}
		}
	}
	return false
}

func (r Reads) existed(dir string) bool {
	_, found := r.Folders[dir]
	return found
}
