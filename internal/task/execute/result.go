package execute

import (
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/shell"
)

// A TaskSource names a task.
type TaskSource struct {
	// Workflow is the workflow's id in the manifest.
	Workflow string `json:"workflow_id"`
	// Task is the task's id in the manifest.
	Task string `json:"task_id"`
}

// An Execution is one attempt at a task, as scripts see it. It has agentcli's fields for `exec`.
type Execution struct {
	// OK is false if the task failed, was refused or waits for an approval.
	OK bool `json:"ok"`
	*fault.Error
	// Schema is `landrail.execution/v1`.
	Schema string `json:"schema"`
	// ID is the id of the workflow that the execution belongs to, such as `t3`.
	ID string `json:"id,omitempty"`
	// DryRun is true if nothing was started.
	DryRun bool `json:"dry_run"`
	// ExecutionID is the id of this execution, for `landrail verify --execution`.
	ExecutionID string `json:"execution_id"`
	// Timestamp is when the execution began.
	Timestamp time.Time `json:"timestamp"`
	// Source is the task's place in the manifest.
	Source TaskSource `json:"source"`
	// Digest is the digest of the manifest.
	Digest string `json:"manifest_digest"`
	// Hash is the digest of everything that an approval of this task binds.
	Hash string `json:"effective_task_hash,omitempty"`

	// Command is the task's command, with digests in place of its values.
	Command *approval.Command `json:"command"`
	// Contract is the task's contract, after inheritance.
	Contract manifest.Contract `json:"contract"`
	// Sandbox is how the task is confined.
	Sandbox Confinement `json:"sandbox"`
	// Approval is the task's approval settings.
	Approval Gating `json:"approval"`
	Passed
	// Declared is the identity as the manifest declares it.
	Declared *DeclaredIdentity `json:"declared_identity,omitempty"`
	// Principal is the name that the task acted under.
	Principal string `json:"principal_used,omitempty"`
	// Identity is the identity as its provider resolved it, with no credential's value.
	Identity *identity.Summary `json:"resolved_identity,omitempty"`
	// Presentation is the list of places where the task received credentials.
	Presentation []string `json:"presentation,omitempty"`

	// Result is the outcome of the command, or null if it did not run.
	Result *shell.Result `json:"result"`
	// Verify is the outcome of `verify.shell`, or null if it did not run.
	Verify *Verified `json:"verify"`
	// Run is the number of the run that a prompt task started.
	Run string `json:"run,omitempty"`
	// Evidence is the digest of the signed statement.
	Evidence string `json:"evidence,omitempty"`
	// Signer is the fingerprint of the key that signed it.
	Signer string `json:"signer,omitempty"`
	// Warnings are problems that did not stop the task.
	Warnings []string `json:"warnings"`

	runner  *Runner
	task    manifest.Task
	place   shell.Place
	planned Prompt // of a prompt task

	briefing   string // for a prompt task
	outputLost bool
}

// Confinement says what a contract came to.
type Confinement struct {
	// Requested is the contract's `sandbox`.
	Requested string `json:"requested,omitempty"`
	// Backend is the sandbox back end that is used.
	Backend string `json:"backend"`
	// Files is `host` if the task sees your files, or `allowlist` if it sees only some.
	Files string `json:"files"`
	// Network is `unrestricted`, `restricted` or `none`.
	Network string `json:"network"`
}

// Verified is the outcome of a task's verify line.
type Verified struct {
	// Passed is true if the verification succeeded.
	Passed bool `json:"passed"`
	*shell.Result
}

// Gating is what a task's approval policy comes to.
type Gating struct {
	manifest.Approval
	// Required is true if the task needs a person's approval.
	Required bool `json:"required"`
	// AutoReject is true if the task can never run.
	AutoReject bool `json:"auto_reject"`
}

// DeclaredIdentity leaves out a provider's settings, which may hold a secret.
type DeclaredIdentity struct {
	// Ref is the id of the identity profile.
	Ref string `json:"ref,omitempty"`
	// Provider is the profile's provider.
	Provider string `json:"provider,omitempty"`
	// Principal is the name that the manifest gives the identity.
	Principal string `json:"principal,omitempty"`
	// RunAs is the manifest's `run_as`.
	RunAs string `json:"run_as,omitempty"`
}

// A Rehearsal is an Execution that was only prepared, in agentcli's form for a dry run.
type Rehearsal struct {
	*Execution
	Result struct {
		Status string `json:"status"`
	} `json:"result"`
	Phases map[string]string `json:"phases"`
}

// Rehearsal is x as a dry run reports it.
func (x *Execution) Rehearsal() Rehearsal {
	r := Rehearsal{Execution: x, Phases: map[string]string{}}
	r.Result.Status = "dry_run"
	for _, phase := range []string{
		"authorization_proof",
		"identity_resolution",
		"authorization",
		"credential_materialization",
		"handoff",
		"signing",
		"evidence",
		"verify",
		"audit",
	} {
		r.Phases[phase] = "skipped"
	}
	return r
}

// declaredIdentity is nil for a task with none.
func declaredIdentity(t manifest.Task) *DeclaredIdentity {
	if t.Identity == nil {
		return nil
	}
	return &DeclaredIdentity{
		Ref:       t.Identity.Ref,
		Provider:  t.Identity.Provider,
		Principal: t.Identity.Subject.Principal,
		RunAs:     t.Identity.Subject.RunAs,
	}
}

// Task returns the task that was attempted.
func (x *Execution) Task() manifest.Task { return x.task }
