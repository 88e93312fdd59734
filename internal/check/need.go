package check

// A NeedKind says what sort of thing a check needs.
type NeedKind string

// The kinds of need.
const (
	// Fixture is a committed file that is excluded. Only checks get it.
	Fixture NeedKind = "fixture"
	// EmptyFile stands in for a file of the person's that may hold their own secrets.
	EmptyFile NeedKind = "empty_file"
	// GeneratedFile and GeneratedFolder are in the person's checkout, where git ignores them.
	GeneratedFile   NeedKind = "generated_file"
	GeneratedFolder NeedKind = "generated_folder"
	// LinkedFolder lies outside the repository, which refers to it.
	LinkedFolder NeedKind = "linked_folder"
	// Build is a command of the project's, which runs on each tree before its checks.
	Build NeedKind = "build"
)

// A Need is one thing that the sandbox withholds until a person allows it. Its JSON is a stored format.
type Need struct {
	// Kind is `fixture`, `empty_file`, `generated_file`, `generated_folder`, `linked_folder` or `build`.
	Kind NeedKind `json:"kind"`
	// Name is the path from the repository's root, the absolute path of a linked folder, or the command of a build.
	Name string `json:"name"`
	// Digest identifies what is allowed: the content of a file or generated folder, or where a link really leads.
	Digest string `json:"digest,omitempty"`
}

// OfKind returns the needs that have one of the kinds, in their order.
func OfKind(needs []Need, kinds ...NeedKind) (found []Need) {
	for _, need := range needs {
		for _, kind := range kinds {
			if need.Kind == kind {
				found = append(found, need)
			}
		}
	}
	return found
}

// Names returns the names of the needs that have one of the kinds, in their order.
func Names(needs []Need, kinds ...NeedKind) (names []string) {
	for _, need := range OfKind(needs, kinds...) {
		names = append(names, need.Name)
	}
	return names
}
