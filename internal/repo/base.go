// Package repo holds the data that describes a repository to a run: its base,
// what a sandbox sees of it, and how a candidate differs. The JSON tags are a
// stored format. The packages below this one do the work.
package repo

import "fmt"

// A Base is the commit that a run starts from.
type Base struct {
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
	Branch string `json:"branch"` // "" when the commit was not named by a local branch
	// Uncommitted counts the changed and untracked files of the user's
	// checkout, which a run leaves out.
	Uncommitted int `json:"uncommitted"`
	// Dirty means that Tree is not Commit's, and has those files in it after all.
	Dirty bool `json:"dirty,omitempty"`
	// Stacked means that Tree is not Commit's, but the candidate of another run that started from Commit.
	Stacked bool `json:"stacked,omitempty"`
	// Filtered names the uncommitted files that Capture left out, because they have a git filter.
	Filtered string `json:"filtered,omitempty"`
	// Plain means a folder with no repository. Commit is then an empty one of ours.
	Plain bool `json:"plain,omitempty"`
	// Conversion is how the user's git would convert the files.
	Conversion Conversion `json:"conversion,omitzero"`
}

// A Conversion is what the user's own settings add to a base's .gitattributes.
// It is fixed when a run starts.
type Conversion struct {
	AutoCRLF   string `json:"autocrlf,omitempty"` // "true" or "input"
	CRLF       bool   `json:"crlf,omitempty"`     // core.eol
	Global     string `json:"global,omitempty"`   // the text of core.attributesFile
	Local      string `json:"local,omitempty"`    // the text of info/attributes
	LFSStorage string `json:"lfs_storage,omitempty"`
}

// A View says what of a repository a sandbox gets to see.
type View struct {
	Rules        []string `json:"rules,omitempty"`        // the user's exclusions, as gitignore lines
	Dependencies []string `json:"dependencies,omitempty"` // untracked folders to provide from the user's checkout
	ChecksRead   []string `json:"checks_read,omitempty"`  // globs of committed, excluded files that checks get
	History      bool     `json:"history,omitempty"`      // the sandbox's git has every commit, and the excluded files in them
}

// Key returns a text that is equal for equal views, for the name of a cache.
func (v View) Key() string {
	return fmt.Sprintf("%q %q %q %t", v.Rules, v.Dependencies, v.ChecksRead, v.History)
}
