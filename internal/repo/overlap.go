package repo

import (
	"path"
	"strings"
)

// A Footprint is the places that a change touches. Two changes whose footprints do not meet merge cleanly.
type Footprint struct {
	files, folders map[string]bool
	// filled has the folders that gain a file, and emptied those that lose one and so may have been renamed.
	filled, emptied map[string]bool
}

// FootprintOf returns the footprint of a change.
func FootprintOf(changes []Change) Footprint {
	f := Footprint{
		files: map[string]bool{}, folders: map[string]bool{},
		filled: map[string]bool{}, emptied: map[string]bool{},
	}
	for _, change := range changes {
		f.files[change.Path] = true
		for dir := path.Dir(change.Path); dir != "." && dir != "/"; dir = path.Dir(dir) {
			f.folders[dir] = true
			f.filled[dir] = f.filled[dir] || change.Status == "added"
			f.emptied[dir] = f.emptied[dir] || change.Status == "deleted"
		}
	}
	return f
}

// Meets reports whether the two changes might conflict. Its cost follows the size of f.
func (f Footprint) Meets(other Footprint) bool {
	for file := range f.files {
		if other.files[file] || other.folders[file] {
			return true
		}
	}
	for dir := range f.folders {
		if other.files[dir] || f.filled[dir] && other.emptied[dir] || f.emptied[dir] && other.filled[dir] {
			return true
		}
	}
	return false
}

// Under reports whether a file is at a path or below it. The path "." is the whole repository.
func Under(file, path string) bool {
	return path == "." || file == path || strings.HasPrefix(file, path+"/")
}

// A Hunk is one part of a file's diff, named by the four numbers of its @@ line.
type Hunk struct {
	Path               string
	OldStart, OldLines int
	NewStart, NewLines int
}
