package openclaw

import (
	"cmp"
	"math"
	"strings"

	"github.com/landrail/landrail/internal/task/manifest"
)

// none is the provider, or the method of proof, that does nothing. The scheduler would look for a plugin of that name.
const none = "none"

// checkDispatch refuses what a scheduler with hand-off 2, such as release 0.2.4, stores and then does not
// honour. It advertises every feature, but comes with no provider or verifier, and cannot be asked for its plugins.
func (f *findings) checkDispatch(job Job) {
	if job.Identity != nil {
		f.refuse(job, "identity.provider",
			"this release has no provider %s, so every run would fail", job.Identity.Provider)
	}
	if job.Authorization != nil {
		f.refuse(job, "authorization",
			"this release has no provider %s, so every run would be denied", job.Authorization.Provider)
	}
	if job.Proof != nil {
		f.refuse(job, "authorization_proof",
			"this release cannot verify a %s proof, so every run would fail", job.Proof.Method)
	}
	switch {
	case job.Evidence == nil:
	case job.Evidence.Verify.Required:
		f.refuse(job, "evidence.verify.required", "this release does not sign evidence")
	default:
		f.warn(job, "this release does not sign evidence, so the task's is unsigned")
	}
	if job.ReadOnly {
		f.warn(job, "for intent.read_only, this release asks its agent not to write, but does not prevent it")
	}
	if job.TimeoutMS > math.MaxInt32 { // Node sets a longer timer to one millisecond
		f.refuse(job, "runtime.timeout_ms", "this release would end the task at once; the most is %d", math.MaxInt32)
	}
	if job.RunAs != "" || job.runAs != "" {
		f.warn(job, "run_as is only a label; the task runs as the scheduler's own user")
	}
}

// checkChild is checkDispatch for what depends on the job's parent.
func (f *findings) checkChild(job, parent Job) {
	switch cmp.Or(job.ChildCredentials, parent.ChildCredentials) {
	case "downscope":
		f.refuse(job, "child_credential_policy", "this release cannot downscope credentials, so every run would fail")
	case "independent":
		if parent.TrustLevel != "" && parent.trust().Below(job.trust()) {
			f.refuse(job, "child_credential_policy",
				"the task is trusted more than its parent, so every run would fail")
		}
	}
	if job.Condition == "" || parent.SessionTarget != "shell" {
		return
	}
	if strings.HasPrefix(string(job.Condition), "regex:^") {
		f.refuse(
			job,
			"trigger.condition",
			"this release puts a heading before the output, so ^ does not match its start",
		)
	}
	f.warn(job, "the condition sees only about %d bytes each of the parent's stdout and stderr; "+
		"the parent's output.preview_bytes sets that", parent.ExcerptBytes)
}

// checkTrust refuses a job whose level no provider can raise, and which the scheduler would therefore always block.
func (f *findings) checkTrust(job Job) {
	if job.Identity == nil && job.TrustEnforcement == "strict" && job.trust().Below(manifest.Level(job.RequiredTrust)) {
		f.refuse(job, "contract.required_trust_level",
			"the task's identity is below %s, so every run would be blocked", job.RequiredTrust)
	}
}

func (j Job) trust() manifest.Level { return manifest.Level(j.TrustLevel) }

// checkInert refuses a demand on a declaration that is left out because it does nothing.
func (f *findings) checkInert(job Job, t manifest.Task) {
	if t.Proof != nil && job.Proof == nil && t.Proof.Verify.Required {
		f.refuse(job, "authorization_proof.verify.required", "the method none proves nothing")
	}
	if t.Evidence != nil && job.Evidence == nil && t.Evidence.Verify.Required {
		f.refuse(job, "evidence.verify.required", "the provider none signs nothing")
	}
}
