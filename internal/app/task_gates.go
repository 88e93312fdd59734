package app

import (
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/policy"
	"github.com/landrail/landrail/internal/task/proof"
)

// A ProofCheck is a task's proof, verified as before an execution.
type ProofCheck struct {
	Proof  *proof.Summary `json:"authorization_proof"` // nil for a task with none
	Digest string         `json:"manifest_digest"`
	Hash   string         `json:"effective_task_hash"`
}

// CheckProof verifies a task's proof. It runs no task and records nothing.
func (a *App) CheckProof(ctx context.Context, m *manifest.Manifest, request WhoamiRequest) (*ProofCheck, error) {
	t, err := m.Task(request.Workflow, request.Task)
	if err != nil {
		return nil, err
	}
	binding, err := a.bind(m, t, 0, "")
	if err != nil {
		return nil, err
	}
	sources, err := a.sourcesToTry(t, request)
	if err != nil {
		return nil, err
	}
	var passed Passed
	if err := a.prove(ctx, m, Gate{Task: t, Binding: binding}, proofValues(sources), &passed); err != nil {
		return nil, err
	}
	return &ProofCheck{Proof: passed.Proof, Digest: m.Digest, Hash: binding.Digest()}, nil
}

// AskPolicy gives the decision that an execution would get from its policy, after
// the same checks of its proof and trust level. A denial is no error, and an escalation opens no request.
func (a *App) AskPolicy(ctx context.Context, m *manifest.Manifest, request WhoamiRequest) (*policy.Decision, error) {
	t, err := m.Task(request.Workflow, request.Task)
	if err != nil || t.Authorization == nil {
		return nil, err
	}
	if err := refuseSecretInTask(t, a.knownSecrets(m)); err != nil { // the policy is shown the arguments
		return nil, err
	}
	proved, err := a.CheckProof(ctx, m, request)
	if err != nil {
		return nil, err
	}
	who, err := a.Whoami(ctx, m, request)
	if err != nil {
		return nil, err
	}
	level := who.Identity.Trust.Effective
	if _, err := policy.Trust(t, level); err != nil {
		return nil, err
	}
	decision, err := policy.Ask(
		ctx,
		a.env,
		t,
		policy.Facts{Principal: who.Principal, Level: level, Proof: proved.Proof},
	)
	if err != nil && !fault.Is(err, fault.AuthorizationDenied) {
		return nil, err
	}
	return &decision, nil
}
