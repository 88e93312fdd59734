package execute

import (
	"cmp"
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/policy"
	"github.com/landrail/landrail/internal/task/proof"
)

const allowCommandsFlag = "--allow-commands"

// WhoamiRequest names a task of a manifest.
type WhoamiRequest struct {
	Workflow, Task string
	// AllowCommands lets the manifest's value commands run, which no approval has covered.
	AllowCommands bool
	// ByPerson says that a person chose this very manifest. For a task that waits for an approval,
	// their AllowCommands then stands for one, and lifts the contract from its values.
	ByPerson bool
}

// Who is a task's identity, and where it would find its credentials.
type Who struct {
	Workflow string           `json:"workflow_id"`
	Task     string           `json:"task_id"`
	Identity identity.Summary `json:"identity"`
	Env      []string         `json:"env,omitempty"`
	Files    []string         `json:"files,omitempty"`
	Stdin    bool             `json:"stdin"`

	Declared  *DeclaredIdentity `json:"-"`
	Principal string            `json:"-"` // as a policy is told it
}

// Whoami asks a task's provider for its credentials, and drops them. It runs no task.
func (site *Site) Whoami(ctx context.Context, m *manifest.Manifest, request WhoamiRequest) (*Who, error) {
	task, err := m.Task(request.Workflow, request.Task)
	if err != nil {
		return nil, err
	}
	who := &Who{
		Workflow:  task.Workflow,
		Task:      task.ID,
		Declared:  declaredIdentity(task),
		Principal: site.principal(identity.Summary{}),
	}
	if task.Identity == nil {
		return who, nil
	}
	sources, err := site.sourcesToTry(task, request)
	if err != nil {
		return nil, err
	}
	resolved, err := identity.Resolve(ctx, *task.Identity, sources)
	if err != nil {
		return nil, err
	}
	presented, err := resolved.Present(task.Identity.Presentation)
	if err != nil {
		return nil, err
	}
	who.Identity = resolved.Summary()
	who.Env = presented.Variables()
	who.Stdin = presented.Stdin != nil
	who.Principal = site.principal(who.Identity)
	for _, file := range presented.Files {
		who.Files = append(who.Files, file.Name)
	}
	return who, nil
}

// principal is the identity's, or else the user's own.
func (site *Site) principal(id identity.Summary) string {
	return cmp.Or(
		id.Subject.Principal,
		cmp.Or(site.Env().Get("USER"), "unknown")+"@"+cmp.Or(site.Env().Get("HOSTNAME"), "localhost"),
	)
}

// A ProofCheck is a task's proof, verified as before an execution.
type ProofCheck struct {
	Proof  *proof.Summary `json:"authorization_proof"` // nil for a task with none
	Digest string         `json:"manifest_digest"`
	Hash   string         `json:"effective_task_hash"`
}

// CheckProof verifies a task's proof. It runs no task and records nothing.
func (site *Site) CheckProof(ctx context.Context, m *manifest.Manifest, request WhoamiRequest) (*ProofCheck, error) {
	t, err := m.Task(request.Workflow, request.Task)
	if err != nil {
		return nil, err
	}
	binding, err := site.Bind(m, t, 0, "")
	if err != nil {
		return nil, err
	}
	sources, err := site.sourcesToTry(t, request)
	if err != nil {
		return nil, err
	}
	var passed Passed
	if err := site.prove(ctx, m, Gate{Task: t, Binding: binding}, proofValues(sources), &passed); err != nil {
		return nil, err
	}
	return &ProofCheck{Proof: passed.Proof, Digest: m.Digest, Hash: binding.Digest()}, nil
}

// AskPolicy gives the decision that an execution would get from its policy, after
// the same checks of its proof and trust level. A denial is no error, and an escalation opens no request.
func (site *Site) AskPolicy(
	ctx context.Context,
	m *manifest.Manifest,
	request WhoamiRequest,
) (*policy.Decision, error) {
	t, err := m.Task(request.Workflow, request.Task)
	if err != nil || t.Authorization == nil {
		return nil, err
	}
	if err := RefuseSecretInTask(t, site.KnownSecrets(m)); err != nil { // the policy is shown the arguments
		return nil, err
	}
	proved, err := site.CheckProof(ctx, m, request)
	if err != nil {
		return nil, err
	}
	who, err := site.Whoami(ctx, m, request)
	if err != nil {
		return nil, err
	}
	level := who.Identity.Trust.Effective
	if _, err := policy.Trust(t, level); err != nil {
		return nil, err
	}
	decision, err := policy.Ask(
		ctx,
		site.Env(),
		t,
		policy.Facts{Principal: who.Principal, Level: level, Proof: proved.Proof},
	)
	if err != nil && !fault.Is(err, fault.AuthorizationDenied) {
		return nil, err
	}
	return &decision, nil
}
