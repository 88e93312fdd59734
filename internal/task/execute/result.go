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
	Workflow string `json:"workflow_id"`
	Task     string `json:"task_id"`
}

// An Execution is one attempt at a task, as scripts see it. It has agentcli's fields for `exec`.
type Execution struct {
	OK bool `json:"ok"`
	*fault.Error
	Schema      string     `json:"schema"`
	ID          string     `json:"id,omitempty"` // the workflow's
	DryRun      bool       `json:"dry_run"`
	ExecutionID string     `json:"execution_id"`
	Timestamp   time.Time  `json:"timestamp"`
	Source      TaskSource `json:"source"`
	Digest      string     `json:"manifest_digest"`
	Hash        string     `json:"effective_task_hash,omitempty"`

	Command  *approval.Command `json:"command"`
	Contract manifest.Contract `json:"contract"`
	Sandbox  Confinement       `json:"sandbox"`
	Approval Gating            `json:"approval"`
	Passed
	Declared     *DeclaredIdentity `json:"declared_identity,omitempty"`
	Principal    string            `json:"principal_used,omitempty"`
	Identity     *identity.Summary `json:"resolved_identity,omitempty"`
	Presentation []string          `json:"presentation,omitempty"` // where credentials arrived

	Result   *shell.Result `json:"result"`
	Verify   *Verified     `json:"verify"`
	Run      string        `json:"run,omitempty"` // of a prompt task
	Evidence string        `json:"evidence,omitempty"`
	Signer   string        `json:"signer,omitempty"` // the fingerprint of the key
	Warnings []string      `json:"warnings"`

	runner  *Runner
	task    manifest.Task
	place   shell.Place
	planned Prompt // of a prompt task

	outputLost bool
}

// Confinement says what a contract came to.
type Confinement struct {
	Requested string `json:"requested,omitempty"`
	Backend   string `json:"backend"`
	Files     string `json:"files"` // host or allowlist
	Network   string `json:"network"`
}

// Verified is the outcome of a task's verify line.
type Verified struct {
	Passed bool `json:"passed"`
	*shell.Result
}

// Gating is what a task's approval policy comes to.
type Gating struct {
	manifest.Approval
	Required   bool `json:"required"`
	AutoReject bool `json:"auto_reject"`
}

// DeclaredIdentity leaves out a provider's settings, which may hold a secret.
type DeclaredIdentity struct {
	Ref       string `json:"ref,omitempty"`
	Provider  string `json:"provider,omitempty"`
	Principal string `json:"principal,omitempty"`
	RunAs     string `json:"run_as,omitempty"`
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
		"authorization_proof", "identity_resolution", "authorization", "credential_materialization", "handoff", "signing", "evidence", "verify", "audit",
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
