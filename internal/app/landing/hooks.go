package landing

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/run"
)

// skippedHooks names the hooks that git itself would have run for these actions.
func skippedHooks(
	ctx context.Context,
	repo *land.Repo,
	request Request,
	state run.State,
) (notices []string, err error) {
	var events, skipped []string
	if request.Commit {
		events = append(events, land.CommitEvents...)
	}
	if request.Push {
		events = append(events, land.PushEvents...)
	}
	if len(events) == 0 {
		return nil, nil
	}
	hooks, err := repo.Hooks(ctx, events...)
	if err != nil {
		return nil, err
	}
	for _, hook := range hooks {
		if ranInSandbox(state, hook) {
			continue
		}
		if hook.Event == "pre-commit" && hookPassed(state, runs.HookCheck(state.Terms.Root, hook, "")) {
			notices = append(notices, fmt.Sprintf("the %s hook passed in the sandbox, and did not run again", hook))
		} else {
			skipped = append(skipped, hook.String())
		}
	}
	if len(skipped) == 0 {
		return notices, nil
	}
	return append(notices, "the repository's hooks did not run: "+strings.Join(skipped, ", ")), nil
}

// ranInSandbox reports whether a message hook took effect, or a push hook was left to prePush and its settings.
func ranInSandbox(state run.State, hook land.Hook) bool {
	if slices.Contains(land.PushEvents, hook.Event) {
		return !hook.IsLFS()
	}
	c := runs.EventHookCheck(state.Terms.Root, hook, "")
	same := func(known run.MessageHook) bool { return known.Event == hook.Event && known.Check.Run == c.Run }
	names := func(unrun string) bool { return strings.HasPrefix(unrun, "the "+c.Name+" did not run") }
	return slices.ContainsFunc(state.Terms.Commit.Hooks, same) && !slices.ContainsFunc(state.UnrunMessageHooks(), names)
}

// hookPassed reports whether a hook's check passed on the tree that landed.
func hookPassed(state run.State, hook config.Check) bool {
	var results []check.Result
	if merge := state.Rebased; merge != nil && state.Landing != nil && merge.Candidate.Tree == state.Landing.Tree {
		results = merge.Results
	} else if checks := state.Checks(); checks != nil {
		results = checks.Results
	}
	i := slices.IndexFunc(state.Terms.Checks, func(c config.Check) bool {
		return c.Hook == hook.Hook && c.Run == hook.Run
	})
	return i >= 0 && i < len(results) && results[i].Status == check.Passed
}
