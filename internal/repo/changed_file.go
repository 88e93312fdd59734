package repo

// A ChangedFile is one file of a diff as a person reads it, so a rename is one file and not two.
type ChangedFile struct {
	// Old is the zero value for an added file, and New for a deleted one.
	Old, New FileVersion
	// Generated means that the earlier tree's attributes call the file linguist-generated.
	Generated bool
}

// A FileVersion is a file as one tree has it. Mode and ID are git's.
type FileVersion struct{ Path, Mode, ID string }

// Path returns the file's new path, or the old one if it was deleted.
func (f ChangedFile) Path() string {
	if f.New.Path == "" {
		return f.Old.Path
	}
	return f.New.Path
}

// Renamed reports whether the file has two different paths.
func (f ChangedFile) Renamed() bool { return f.Old.Path != "" && f.Old.Path != f.Path() }

// Regular reports whether the version exists, and is neither a symlink nor a submodule.
func (v FileVersion) Regular() bool { return v.Mode == "100644" || v.Mode == "100755" }
