// Package check holds the outcome of a check, as a run's journal stores it. It
// has only data, so that a decider can use it without linking the sandbox. The
// packages below it prepare checks and explain their failures.
package check

import "github.com/landrail/landrail/internal/config"

// A Result is the outcome of one check on one tree. Its JSON is a stored format.
type Result struct {
	Command string          `json:"command"`
	Status  Status          `json:"result"`
	Exit    int             `json:"exit"`
	Took    config.Duration `json:"took"`
	Log     Log             `json:"log,omitzero"`
	// Dir is the check's working folder, unless that is the repository's root.
	Dir string `json:"dir,omitempty"`
	// Denied lists each host and port to which the sandbox refused a connection.
	Denied []string `json:"denied,omitempty"`
	// Setup means that the check did not run, and that the other fields describe the set-up command that failed.
	Setup bool `json:"setup,omitempty"`
	// Idle means that the check timed out early on the base, because it printed nothing and did no work.
	Idle bool `json:"idle,omitempty"`
	// OverLimit means that a check that counts as timed out was ended for its memory or its processes. Only a check
	// on a mutant or on the base's code with the change's tests has such a result; any other stops its step.
	OverLimit bool `json:"over_limit,omitempty"`
	// Unbuilt means that the output of a mixed run reported code that does not compile or import.
	Unbuilt bool `json:"unbuilt,omitempty"`
	// Narrowed means that the check ran without some files of tests, so it says nothing about the tests in those.
	Narrowed bool `json:"narrowed,omitempty"`
	// UsedGit means that the check ran git, so its result may depend on more than the files.
	UsedGit bool `json:"used_git,omitempty"`
	// Withheld is what the sandbox kept from a check that failed on the base.
	Withheld []Hint `json:"withheld,omitempty"`
	// Cured means that the check, which failed on the base, passes there with what its baseline needs.
	// For a check that passed, it means that the check opens some of that when it is there.
	Cured bool `json:"cured,omitempty"`
	// Unrun says why a commit hook was skipped, or why the run goes without a check that is red on the base.
	Unrun string `json:"unrun,omitempty"`
	// Rewrote means that a commit hook changed files.
	Rewrote bool `json:"rewrote,omitempty"`
	// Tests counts the tests that the check ran. It is nil if they were not counted.
	Tests *Tests `json:"tests,omitempty"`
	// Uncounted says why the tests were not counted.
	Uncounted string `json:"uncounted,omitempty"`
	// Changes compares the tests with those of the same check on the base. It is nil if they were not compared.
	Changes *TestChanges `json:"changes,omitempty"`
	// Screenshots has one image for each scenario of a browser check.
	Screenshots []Screenshot `json:"screenshots,omitempty"`
}

// Label returns a check's command, with its folder unless that is the repository's root.
func Label(command, dir string) string {
	if dir == "" || dir == "." {
		return command
	}
	return command + " (in " + dir + ")"
}

// Red reports whether the check ran, or should have, and did not pass.
func (r Result) Red() bool { return r.Status.Red() }

// Status says how a check ended.
type Status string

// The statuses of a check.
const (
	Passed     Status = "passed"
	Failed     Status = "failed"
	TimedOut   Status = "timed_out"
	NotStarted Status = "not_started" // Its command was not found or is not executable.
	Skipped    Status = "skipped"     // It did not apply, for example because none of its paths changed.
)

// Red reports whether the status counts against a candidate. An unknown status does.
func (s Status) Red() bool { return s != Passed && s != Skipped }

// A Log names a file of output in a run's folder, and has the digest of its content.
type Log struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// A Screenshot is a PNG of the page as a scenario left it.
type Screenshot struct {
	Scenario string `json:"scenario"`
	Log
}
