package agent

// A HomeFile is a read-only copy of a file in the configuration folder of one call.
type HomeFile struct {
	// Path is relative to that folder, with slashes, as in "skills/deploy/run.sh".
	Path       string
	Data       []byte
	Executable bool
}
