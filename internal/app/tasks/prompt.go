package tasks

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/shell"
)

// prompter has prompt tasks done by coding runs, which the watcher follows.
func (svc *Service) prompter(watcher Watcher) execute.Prompter {
	return func(ctx context.Context, t manifest.Task, binding approval.Binding) (execute.Prompt, error) {
		draft, err := svc.proposePrompt(ctx, t)
		if err != nil {
			return execute.Prompt{}, err
		}
		planned := execute.Prompt{Notices: draft.Notices, Sandbox: draft.Terms.Sandbox, Sealed: draft.Terms.Sealed}
		if t.ModelPolicy.Model != "" || t.ModelPolicy.Provider != "" {
			planned.Notices = append(planned.Notices,
				"model_policy's provider and model are not applied: the vetted profile of the agent decides")
		}
		if hasBindings(t) {
			planned.Notices = append(planned.Notices, "the agent is not given the credentials of the task's identity")
		}
		err = narrow(&draft.Terms, t, binding)
		planned.Run = func(ctx context.Context, briefing string) (execute.Answer, error) {
			briefed, err := svc.Runs.Brief(draft, briefing)
			if err != nil {
				return execute.Answer{}, err
			}
			return svc.runPrompt(ctx, briefed, watcher)
		}
		return planned, err
	}
}

func (svc *Service) runPrompt(ctx context.Context, draft runs.Draft, watcher Watcher) (execute.Answer, error) {
	var options runs.Options
	if watcher.Agents != nil {
		progress, stop := watcher.Agents()
		defer stop()
		options.Progress = progress
	}
	result, err := svc.Runs.Start(ctx, draft, options)
	if err != nil {
		return execute.Answer{}, err
	}
	answer := execute.Answer{
		Run:     result.ID,
		Sandbox: result.Sandbox,
		Text:    result.Answer,
		OK:      result.OK,
		Code:    result.Code,
		Exit:    result.Exit(),
	}
	if result.Kind == run.KindChange {
		answer.Text = result.Summary
		answer.Notice = fmt.Sprintf("run %s has a change that waits for you: %s", result.ID, result.Next)
	}
	return answer, nil
}

// proposePrompt works out the run of a prompt task, or refuses a limit that the run would not keep. It is static.
func (svc *Service) proposePrompt(ctx context.Context, t manifest.Task) (runs.Draft, error) {
	c := t.Contract
	switch {
	case c.Network == "none" || len(c.AllowedHosts) > 0:
		return runs.Draft{}, unenforceable(
			t,
			"a closed network or a host list",
			"an agent must reach its model and its package registries",
		)
	case hasBindings(t) && (!execute.IsQuestion(t) || t.Trigger == nil): // a handler inherits its workflow's
		return runs.Draft{}, unenforceable(t, "credentials to present", "no secret is handed to an agent")
	case c.MaxCostUSD != nil && *c.MaxCostUSD == 0:
		return runs.Draft{}, unenforceable(t, "a max_cost_usd of 0", "that allows no call")
	}
	request, role := runs.Request{Goal: t.Prompt, Local: true}, agent.Implementer
	if execute.IsQuestion(t) {
		request.Kind, role = run.KindQuestion, agent.Advisor
	}
	if name := t.Target.AgentID; name != "" && name != "main" {
		request.Agents = map[agent.Role]string{role: name}
	}
	effort := agent.Effort(t.ModelPolicy.Thinking)
	if slices.Contains([]agent.Effort{agent.Low, agent.Medium, agent.High}, effort) {
		request.Effort = effort
	}
	draft, err := svc.Runs.Propose(ctx, request)
	if execute.IsQuestion(t) && svc.lacksProject(err) {
		request.NoFiles = true
		draft, err = svc.Runs.Propose(ctx, request)
		draft.Notices = append(draft.Notices, "this folder is no project, so the agent sees none of your files")
	}
	return draft, err
}

// lacksProject reports whether err refuses a run because the working folder is one such as the home folder.
func (svc *Service) lacksProject(err error) bool {
	if err == nil {
		return false
	}
	_, plain, unfit := svc.Root()
	return fault.Is(unfit, fault.NotARepository) || fault.Is(unfit, fault.UnsafePath) ||
		plain && fault.Is(err, fault.NotARepository)
}

func hasBindings(t manifest.Task) bool {
	return t.Identity != nil && len(t.Identity.Presentation.Bindings) > 0
}

// narrow holds a run's terms to the task's contract. It never widens them.
func narrow(terms *run.Terms, t manifest.Task, binding approval.Binding) error {
	c := t.Contract
	if terms.Sandbox == sandbox.None && (shell.LimitsFiles(c) || shell.LimitsNetwork(c)) {
		return fault.New(fault.SandboxUnavailable,
			"prompt task %s limits files or the network, and your agents run with `sandbox: none`", t.ID).
			Then("set `sandbox: auto` in your config.yaml")
	}
	if c.Network == "restricted" && len(terms.Access.For(terms.Checks...).Services) > 0 {
		return unenforceable(t, "a restricted network", "this repository's checks reach services on the host")
	}
	if c.Network == "restricted" { // the user's list may name a private host
		terms.WebAccess = nil
	}
	if c.MaxCostUSD != nil {
		terms.Budget.MaxCostUSD = min(terms.Budget.MaxCostUSD, *c.MaxCostUSD)
		for _, one := range terms.Roles.Agents {
			if !one.Priced {
				return unenforceable(
					t,
					"a max_cost_usd",
					"the cost of the agent "+one.Profile.Name+" is not known; give it a key and `prices`",
				)
			}
		}
	}
	if terms.Kind == run.KindQuestion {
		return nil
	}
	// The change is not in the user's folder, so verify is one of its checks.
	if v := t.Verify; v != nil {
		if v.OnFailure == "warn" {
			return unenforceable(t, "a verify that only warns", "the verify of a change is a check, which must pass")
		}
		below, err := filepath.Rel(proc.Resolved(terms.Root), binding.Dir)
		if err != nil {
			return err
		}
		terms.Checks = append(
			terms.Checks,
			config.Check{Name: "verify", Run: v.Shell, Dir: below, Timeout: config.Duration(execute.VerifyTimeout(v))},
		)
	}
	return narrowScope(terms, t, binding)
}

// narrowScope keeps a change within the allowed paths that lie in the repository.
func narrowScope(terms *run.Terms, t manifest.Task, binding approval.Binding) error {
	root := proc.Resolved(terms.Root)
	var scope []string
	for _, path := range binding.AllowedPaths {
		if proc.Within(path, root) {
			return nil
		}
		if below, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(below) {
			literal := globSpecial().ReplaceAllString(below, `\$0`)
			scope = append(scope, literal, literal+"/**")
		}
	}
	switch {
	case len(scope) == 0:
	case len(terms.Scope) > 0:
		return unenforceable(
			t,
			"allowed_paths in a repository that sets its own scope",
			"a run has only one scope",
		)
	default:
		terms.Scope = scope
	}
	return nil
}

func unenforceable(t manifest.Task, limit, why string) error {
	return fault.New(fault.UnsupportedCapability, "prompt task %s has %s, and %s", t.ID, limit, why).
		Then("drop that from the task, or make it a shell task")
}

var globSpecial = lazyregexp.New(`[*?\[\]{}\\]`)
