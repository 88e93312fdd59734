package repo

import "github.com/landrail/landrail/internal/base/redact"

// A Change is one path that differs between two trees. A rename is a deletion
// and an addition.
type Change struct {
	// Path is the file's path in the repository.
	Path string `json:"path"`
	// Status is `added`, `modified` or `deleted`.
	Status string `json:"status"`
	// Added is the number of lines added. It is 0 for a file that the diff only names.
	Added int `json:"added"`
	// Removed is the number of lines removed.
	Removed int `json:"removed"`
}

// A SecretSite says where a change holds a secret. It lets a later process
// read the secret back from the store, and tells nothing without the store.
type SecretSite struct {
	// Change counts the paths that differ between the two trees, in git's order.
	Change int `json:"change"`
	// InName means that the secret is in the path, and not in the content.
	InName bool `json:"in_name,omitempty"`
	// Wide means that Match counts in the content after UTF-16 or UTF-32 is decoded.
	Wide bool `json:"wide,omitempty"`
	redact.Match
}

// An Aside is work that the implementer left outside the candidate. It is kept
// for the run as a full tree, which the person can make the candidate.
type Aside struct {
	Kind AsideKind `json:"kind"`
	// Name is the branch's name, or the stash entry's message.
	Name string `json:"name,omitempty"`
	Tree string `json:"tree"`
	// Paths are the files, up to 200, that hold the work.
	Paths []string `json:"paths,omitempty"`
}

// AsideKind says where the work was left.
type AsideKind string

// The places outside the candidate where work is looked for.
const (
	AsideIgnored AsideKind = "ignored" // new source files that an ignore rule matches
	AsideStash   AsideKind = "stash"
	AsideBranch  AsideKind = "branch"
	// AsideConflict is the edits that a person made to a candidate which has since changed in the same places.
	AsideConflict AsideKind = "conflict"
	// AsideArtifacts is the new files that the checks themselves create, such as test binaries.
	AsideArtifacts AsideKind = "artifacts"
)
