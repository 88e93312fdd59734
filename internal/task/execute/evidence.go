package execute

import (
	"encoding/json"
	"time"

	"github.com/landrail/landrail/internal/base/checksum"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/store/evidence"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/task/shell"
)

// attest signs how a task that ran has ended, which is with failure unless that is nil.
// The task has had its effect, so trouble here fails it only where evidence is required.
func (x *Execution) attest(signer *sign.Signer, failure error) error {
	record := evidence.Task{
		Execution:      x.ExecutionID,
		Run:            x.Run,
		Workflow:       x.Source.Workflow,
		Task:           x.Source.Task,
		ManifestDigest: x.Digest,
		BindingDigest:  x.Hash,
		Started:        x.Timestamp,
		Finished:       time.Now().UTC(),
		Sandbox:        x.Sandbox.Backend,
		Result:         digested(x.Result),
		Command:        summarised(x.Command),
		Contract:       summarised(&x.Contract),
		Identity:       summarised(x.Identity),
		Trust:          summarised(x.Trust),
		Proof:          summarised(x.Proof),
		Authorization:  summarised(x.Authorization),
		Approval:       summarised(x.Passed.Approval),
	}
	if failure != nil {
		record.Result.Succeeded, record.Result.Code = false, string(fault.From(failure).Code)
	}
	if x.Verify != nil {
		record.Verify = new(digested(x.Verify.Result))
	}
	digest, err := x.runner.site.attest(signer, record)
	if err == nil {
		x.Evidence, x.Signer = digest, signer.Fingerprint()
		return nil
	}
	why := fault.New(fault.EvidenceFailed,
		"task %s ran, but its evidence could not be signed and stored: %w", x.task.ID, err).
		Then("landrail doctor")
	x.warn(why.Message)
	if x.runner.terms.Options.RequireEvidence || x.task.Evidence != nil && x.task.Evidence.Verify.Required {
		return why
	}
	return nil
}

func digested(r *shell.Result) evidence.Result {
	result := evidence.Result{
		Succeeded: r.Passed(), ExitCode: -1, TimedOut: r.TimedOut,
		StdoutDigest: r.StdoutHash, StderrDigest: r.StderrHash, StdoutBytes: r.StdoutBytes, StderrBytes: r.StderrBytes,
	}
	if r.ExitCode != nil {
		result.ExitCode = *r.ExitCode
	}
	if r.Structured != nil {
		result.StructuredDigest = checksum.Of(r.Structured)
	}
	return result
}

func summarised[T any](summary *T) json.RawMessage {
	if summary == nil {
		return nil
	}
	data, _ := json.Marshal(summary) // summaries are plain data
	return data
}

// attest signs and stores the evidence of an execution, and returns the statement's digest.
func (site *Site) attest(signer *sign.Signer, t evidence.Task) (digest string, err error) {
	path, err := site.ExecutionEvidence(t.Execution)
	if err != nil {
		return "", err
	}
	envelope, err := evidence.SealTask(signer, t)
	if err != nil {
		return "", err
	}
	return envelope.Digest(), privatefs.WriteFile(path, envelope.Line())
}
