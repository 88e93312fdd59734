package agentcli

import (
	"context"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/policy"
)

// gateMethods try one of a task's gates, and do not run the task.
func (s *server) gateMethods() []method {
	return []method{
		define("identity.resolve", "Say who a task would act as", withTask(s, resolve)),
		define("identity.validateDelegation", "Check a task's chain of delegations", withTask(s, validateDelegation)),
		define("authorization.evaluate", "Ask a task's policy", withTask(s, evaluate)),
		define("authorizationProof.verify", "Verify a task's proof", withTask(s, verify)),
	}
}

type taskParams struct {
	inline
	Workflow string `json:"workflowId"`
	Task     string `json:"taskId"`
}

func withTask(
	s *server,
	body func(context.Context, *app.App, *manifest.Manifest, execute.WhoamiRequest) (any, error),
) func(context.Context, taskParams) (any, error) {
	return withManifest(s, func(ctx context.Context, a *app.App, m *manifest.Manifest, p taskParams) (any, error) {
		if p.Task == "" {
			return nil, badParams("taskId is required")
		}
		return body(ctx, a, m, execute.WhoamiRequest{
			Workflow:      p.Workflow,
			Task:          p.Task,
			AllowCommands: s.AllowCommands,
		})
	})
}

func resolve(ctx context.Context, a *app.App, m *manifest.Manifest, task execute.WhoamiRequest) (any, error) {
	who, err := a.Site.Whoami(ctx, m, task)
	if err != nil {
		return nil, err
	}
	return struct {
		outcome
		execute.Resolution
	}{outcome: success, Resolution: who.Resolution()}, nil
}

func validateDelegation(
	ctx context.Context,
	a *app.App,
	m *manifest.Manifest,
	task execute.WhoamiRequest,
) (any, error) {
	who, err := a.Site.Whoami(ctx, m, task)
	if err != nil {
		return nil, err
	}
	return struct {
		outcome
		Delegation execute.Delegation `json:"delegation"`
	}{outcome: success, Delegation: who.Delegation()}, nil
}

func evaluate(ctx context.Context, a *app.App, m *manifest.Manifest, task execute.WhoamiRequest) (any, error) {
	decision, err := a.Site.AskPolicy(ctx, m, task)
	return struct {
		outcome
		Authorization *policy.Decision `json:"authorization"`
	}{outcome: success, Authorization: decision}, err
}

func verify(ctx context.Context, a *app.App, m *manifest.Manifest, task execute.WhoamiRequest) (any, error) {
	checked, err := a.Site.CheckProof(ctx, m, task)
	return struct {
		outcome
		*execute.ProofCheck
	}{outcome: success, ProofCheck: checked}, err
}
