package run

// A Pull says where a run's pull request is, so that it can be read again.
type Pull struct {
	// Forge is the kind of forge: github, gitlab or gitea.
	Forge string `json:"forge"`
	// Repository is the path, such as owner/name, of the repository that the request asks to change.
	Repository string `json:"repository"`
	Number     int    `json:"number"`
	// BaseRemote is the git remote of Repository, and Base is the branch there.
	BaseRemote string `json:"base_remote"`
	Base       string `json:"base"`
	// Remote is the git remote that has the branch Head. It differs from BaseRemote for a fork.
	Remote string `json:"remote"`
	Head   string `json:"head"`
	Draft  bool   `json:"draft,omitempty"`
}
