package workspace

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
)
