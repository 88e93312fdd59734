package landing

import (
	"cmp"
	"context"
	"io"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
)

// messageFor returns the accepted message, or else the one that the person gave to land, as the hooks leave it.
func (h *job) messageFor(ctx context.Context, own string) (string, error) {
	state := h.State()
	if own == "" || !state.Terms.RunsMessageHooks() {
		return cmp.Or(own, state.Message()), nil
	}
	checked, err := h.Performer.RunMessageHooks(ctx, state, own, io.Discard)
	if err == nil && checked.Refusal != "" {
		err = fault.New(fault.ChecksFailed, "%s", checked.Refusal).
			ThenDo(fault.VerbLand.On(state.Run, "--commit", "--message").WithInput("TEXT"))
	}
	return checked.Text, err
}

// pushesNotes reports whether a push also sends the evidence. The setting is read now, and not from the run's terms.
func (h *job) pushesNotes() (bool, error) {
	file, err := h.svc.TrustedConfig(h.State().Terms.Root)
	return err == nil && file.PushNotes != config.SwitchOff, err
}

// pushHooks returns the pre-push hooks that run in the sandbox, and the names of those that do not run.
func (h *job) pushHooks(ctx context.Context, repo *land.Repo) (checks []config.Check, skipped []string, err error) {
	root := h.State().Terms.Root
	hooks, err := repo.Hooks(ctx, land.PushEvents...)
	if err != nil || len(hooks) == 0 {
		return nil, nil, err
	}
	file, err := h.svc.TrustedConfig(root)
	for _, hook := range hooks {
		if file.Hooks == config.HooksOff || file.PrePush == config.SwitchOff || hook.IsLFS() {
			skipped = append(skipped, hook.String())
		} else {
			checks = append(checks, runs.EventHookCheck(root, hook, file.Hooks))
		}
	}
	return checks, skipped, err
}

// prePush runs the pre-push hooks in the sandbox for a push of the landed commit to branch. An empty remote stands
// for the branch's push remote. A push cannot be taken back, so a hook that cannot run stops it too.
func (h *job) prePush(ctx context.Context, repo *land.Repo, remote, branch string) error {
	checks, _, err := h.pushHooks(ctx, repo)
	if err != nil || len(checks) == 0 {
		return err
	}
	target, err := repo.HookTarget(ctx, remote, branch)
	if err != nil {
		return err
	}
	state := h.State()
	push := step.Push{
		Remote: target.Remote, URL: target.URL, Branch: branch, Exists: target.HasBranch,
		Message: cmp.Or(state.Landing.Message, state.Message()),
	}
	if push.Author.Name, push.Author.Email, err = repo.Author(ctx); err != nil {
		return err
	}
	for _, hook := range checks {
		switch outcome, err := h.Performer.RunPushHook(ctx, state, hook, push); {
		case err != nil:
			return err
		case outcome.Refusal != "":
			return fault.New(fault.ChecksFailed, "the %s refused, so nothing was pushed: %s", hook.Name, outcome.Refusal).
				ThenDo(fault.VerbDiff.On(state.Run))
		case outcome.Unrun != "":
			return fault.New(fault.CheckEnvironment,
				"the %s cannot run, so nothing was pushed: %s", hook.Name, outcome.Unrun).
				Then("to push without it, set `pre_push: off` in .landrail/config.yaml and repeat the command")
		}
	}
	return nil
}

// previewMessage says what a commit and a push would carry besides the change, and which hooks they involve.
func (h *job) previewMessage(ctx context.Context, repo *land.Repo) ([]string, error) {
	state := h.State()
	if state.Status == run.StatusLanded || state.Terms.Base.Dirty || state.Terms.Base.Plain {
		return nil, nil
	}
	lines := append([]string(nil), state.UnrunMessageHooks()...)
	for _, trailer := range state.Trailers() {
		off := fault.VerbMessage.On(state.Run, "--trailers=false").String()
		lines = append(lines, "the message has the trailer `"+trailer+"`; `"+off+"` leaves it out")
	}
	if notes, err := h.pushesNotes(); err != nil {
		return nil, err
	} else if notes {
		lines = append(
			lines,
			"--push would also push the evidence as a git note; `push_notes: off` in .landrail/config.yaml keeps it here",
		)
	}
	checks, skipped, err := h.pushHooks(ctx, repo)
	for _, hook := range checks {
		lines = append(lines, "--push would first run the "+hook.Name+" in the sandbox")
	}
	for _, name := range skipped {
		lines = append(lines, "--push would not run the hook "+name)
	}
	return lines, err
}
