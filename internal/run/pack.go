package run

// A Pack is the frozen pack that a run uses.
type Pack struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Granted is the most that its tools may do in this run.
	Granted []string `json:"granted,omitempty"`
}
