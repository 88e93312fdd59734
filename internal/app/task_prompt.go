package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/shell"
)

// isQuestion reports whether a prompt task may change nothing.
func isQuestion(t manifest.Task) bool { return t.Intent.ReadOnly || t.Intent.Mode == "plan" }

func unenforceable(t manifest.Task, limit, why string) error {
	return fault.New(fault.UnsupportedCapability, "prompt task %s has %s, and %s", t.ID, limit, why).
		Then("drop that from the task, or make it a shell task")
}

// propose works out the run of a prompt task, or refuses a limit that the run would not keep. It is static.
func (x *Execution) propose(ctx context.Context) (err error) {
	t, c := x.task, x.task.Contract
	switch {
	case c.Network == "none" || len(c.AllowedHosts) > 0:
		return unenforceable(
			t,
			"a closed network or a host list",
			"an agent must reach its model and its package registries",
		)
	case t.Identity != nil && len(t.Identity.Presentation.Bindings) > 0:
		return unenforceable(t, "credentials to present", "no secret is handed to an agent")
	case c.MaxCostUSD != nil && *c.MaxCostUSD == 0:
		return unenforceable(t, "a max_cost_usd of 0", "that allows no call")
	}
	request, role := RunRequest{Goal: t.Prompt, Local: true}, agent.Implementer
	if isQuestion(t) {
		request.Kind, role = run.KindQuestion, agent.Advisor
	}
	if name := t.Target.AgentID; name != "" && name != "main" {
		request.Agents = map[agent.Role]string{role: name}
	}
	if effort := agent.Effort(
		t.ModelPolicy.Thinking,
	); slices.Contains(
		[]agent.Effort{agent.Low, agent.Medium, agent.High},
		effort,
	) {
		request.Effort = effort
	}
	x.proposal, err = x.runner.app.Propose(ctx, request)
	if err != nil {
		return err
	}
	x.warn(x.proposal.Notices...)
	if t.ModelPolicy.Model != "" || t.ModelPolicy.Provider != "" {
		x.warn("model_policy's provider and model are not applied: the vetted profile of the agent decides")
	}
	x.Sandbox.Backend = x.proposal.Terms.Sandbox
	return x.narrow(&x.proposal.Terms)
}

// narrow holds a run's terms to the task's contract. It never widens them.
func (x *Execution) narrow(terms *run.Terms) error {
	t, c := x.task, x.task.Contract
	if terms.Sandbox == sandbox.None && (shell.LimitsFiles(c) || shell.LimitsNetwork(c)) {
		return fault.New(fault.SandboxUnavailable, "prompt task %s limits files or the network, and your agents run with `sandbox: none`", t.ID).
			Then("set `sandbox: auto` in your config.yaml")
	}
	if c.Network == "restricted" && len(terms.Access.For(terms.Checks...).Services) > 0 {
		return unenforceable(t, "a restricted network", "this repository's checks reach services on the host")
	}
	if c.MaxCostUSD != nil {
		terms.Budget.MaxCostUSD = min(terms.Budget.MaxCostUSD, *c.MaxCostUSD)
		for _, member := range terms.Roles.Agents {
			if !member.Priced {
				return unenforceable(
					t,
					"a max_cost_usd",
					"the cost of the agent "+member.Profile.Name+" is not known; give it a key and `prices`",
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
		below, err := filepath.Rel(proc.Resolved(terms.Root), x.place.Binding.Dir)
		if err != nil {
			return err
		}
		terms.Checks = append(
			terms.Checks,
			config.Check{Name: "verify", Run: v.Shell, Dir: below, Timeout: config.Duration(verifyTimeout(v))},
		)
	}
	return x.scope(terms)
}

// scope keeps a change within the allowed paths that lie in the repository.
func (x *Execution) scope(terms *run.Terms) error {
	root := proc.Resolved(terms.Root)
	var scope []string
	for _, path := range x.place.Binding.AllowedPaths {
		if proc.Within(path, root) {
			return nil
		}
		if below, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(below) {
			literal := globSpecial.ReplaceAllString(below, `\$0`)
			scope = append(scope, literal, literal+"/**")
		}
	}
	switch {
	case len(scope) == 0:
	case len(terms.Scope) > 0:
		return unenforceable(
			x.task,
			"allowed_paths in a repository that sets its own scope",
			"a run has only one scope",
		)
	default:
		terms.Scope = scope
	}
	return nil
}

var globSpecial = regexp.MustCompile(`[*?\[\]{}\\]`)

// prompt has the agents do the task. A change ends before a person, as any run does.
func (x *Execution) prompt(ctx context.Context) error {
	limited, cancel := shell.Within(ctx, x.timeout())
	defer cancel()
	progress, done := Progress(unwatched{}), func() {}
	if follow := x.runner.watcher.Agents; follow != nil {
		progress, done = follow()
	}
	report, err := x.runner.app.Start(limited, x.proposal, progress)
	done()
	if err != nil {
		return err
	}
	answer := report.Answer
	if report.Kind == run.KindChange {
		answer = report.Summary
	}
	x.Run, x.Sandbox.Backend = report.ID, report.Sandbox
	x.Result = shell.Answered(
		x.runner.redactor,
		x.runner.watcher.Stdout,
		answer+"\n",
		report.Exit(),
		time.Since(x.Timestamp),
	)
	switch {
	case report.OK:
		if report.Kind == run.KindChange {
			x.warn(fmt.Sprintf("run %s has a change that waits for you: %s", report.ID, report.Next))
		}
		return x.unwritten(x.Result)
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(limited.Err(), context.DeadlineExceeded):
		x.Result.TimedOut = true
		return fault.New(fault.TaskTimeout, "task %s passed its timeout; run %s keeps any edits", x.task.ID, report.ID).
			Then("landrail resume %s", report.ID)
	}
	return fault.New(fault.TaskFailed, "task %s: run %s ended with %s", x.task.ID, report.ID, report.Code).
		Then("landrail status %s", report.ID)
}
