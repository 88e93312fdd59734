package forge

// A Remote is a repository together with a client for its forge.
type Remote struct {
	Forge
	Kind Kind
	// URL is the address of the forge's web pages, with no slash at the end.
	URL  string
	Repo Repo
	// Anonymous is true when no token was found, so that only public data can be read.
	Anonymous bool
}
