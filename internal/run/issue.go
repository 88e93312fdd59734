package run

// An Issue is the issue on a forge that a run's goal came from. Its Number is 0 if there is none.
type Issue struct {
	// Forge is the address of the forge's web pages.
	Forge  string `json:"forge"`
	Repo   string `json:"repo"`
	Number int    `json:"number"`
	URL    string `json:"url"`
	Title  string `json:"title"`
}
