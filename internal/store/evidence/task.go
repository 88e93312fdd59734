package evidence

import (
	"encoding/json"
	"time"

	"github.com/landrail/landrail/internal/store/sign"
)

// A Task is the record of one execution of a manifest's task. Nothing in it
// may be a secret, or raw input or output.
type Task struct {
	Execution string `json:"execution"` // begins with a letter; letters, digits, - _ and .
	Run       string `json:"run,omitempty"`
	Workflow  string `json:"workflow"`
	Task      string `json:"task"`
	// ManifestDigest and BindingDigest have the form sha256:HEX. The second covers the effective task.
	ManifestDigest string    `json:"manifest_digest"`
	BindingDigest  string    `json:"binding_digest,omitempty"`
	Started        time.Time `json:"started"`
	Finished       time.Time `json:"finished"`
	Sandbox        string    `json:"sandbox,omitempty"`
	Result         Result    `json:"result"`
	Verify         *Result   `json:"verify,omitempty"`

	// The audit-safe summaries of the packages that decided each matter.
	Command       json.RawMessage `json:"command,omitempty"`
	Contract      json.RawMessage `json:"contract,omitempty"`
	Identity      json.RawMessage `json:"identity,omitempty"`
	Trust         json.RawMessage `json:"trust,omitempty"`
	Proof         json.RawMessage `json:"proof,omitempty"`
	Authorization json.RawMessage `json:"authorization,omitempty"`
	Approval      json.RawMessage `json:"approval,omitempty"`
}

// A Result is how a command ended, with digests in place of its output.
type Result struct {
	Succeeded        bool   `json:"succeeded"`
	Code             string `json:"code,omitempty"` // of the failure
	ExitCode         int    `json:"exit_code"`
	TimedOut         bool   `json:"timed_out,omitempty"`
	StdoutDigest     string `json:"stdout_digest,omitempty"`
	StderrDigest     string `json:"stderr_digest,omitempty"`
	StructuredDigest string `json:"structured_digest,omitempty"`
	StdoutBytes      int64  `json:"stdout_bytes"`
	StderrBytes      int64  `json:"stderr_bytes"`
}

// SealTask signs the record of an execution.
func SealTask(signer *sign.Signer, t Task) (Envelope, error) {
	t.Started, t.Finished = t.Started.UTC(), t.Finished.UTC()
	return seal(signer, taskType, t.subjects(), t)
}

func (t Task) subjects() []subject {
	return []subject{{Name: "execution/" + t.Execution, Digest: digestSet{SHA256: hexOf(t.ManifestDigest)}}}
}
