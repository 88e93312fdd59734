package runs

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/commitmsg"
	"github.com/landrail/landrail/internal/run/step"
)

// A Rewording is the person's change to a run's commit message.
type Rewording struct {
	// Text replaces the message, unless it is nil.
	Text *string
	// Trailers turns landrail's trailers on or off, unless it is nil.
	Trailers *bool
}

// Reword changes the commit message, and runs the message hooks on it. A change withdraws any acceptance.
func (svc *Service) Reword(ctx context.Context, id string, to Rewording, options Options) (*report.Report, error) {
	return svc.Change(ctx, id, Change{Name: "message", Options: options, givesUpLanding: true}, func(h *Held) error {
		event, err := h.reworded(to)
		if err != nil {
			return err
		}
		if event != (run.Reworded{NoTrailers: h.State().Terms.Commit.NoTrailers}) {
			if err := h.Record(ctx, event); err != nil {
				return err
			}
		}
		if !h.State().NeedsMessageCheck() {
			return nil
		}
		hooks := run.Step{Kind: run.MessageHooks, Tree: h.State().Candidate.Tree}
		return h.Step(ctx, h.Performer, h.Progress.Event, hooks)
	})
}

func (h *Held) reworded(to Rewording) (run.Reworded, error) {
	state := h.State()
	event := run.Reworded{NoTrailers: state.Terms.Commit.NoTrailers}
	if to.Trailers != nil {
		event.NoTrailers = !*to.Trailers
	}
	if err := state.MayReword(); err != nil || to.Text == nil {
		return event, err
	}
	again := fault.VerbMessage.On(state.Run, "--edit")
	text, err := h.OptionalText("message", *to.Text, again.String())
	if err != nil {
		return event, err
	}
	switch text = commitmsg.Clean(text); {
	case text == "":
		return event, fault.New(fault.InvalidInput, "the message is empty, so the old one stays").ThenDo(again)
	case len(text) > commitmsg.Limit:
		return event, fault.New(fault.InvalidInput, "the message is longer than 16 KiB").ThenDo(again)
	case text != state.DraftMessage():
		event.Text = text
	}
	return event, nil
}

// EditMessage lets the person reword the message in $VISUAL, $EDITOR or vi. Their file
// stays until its text has been taken, so that a refusal loses nothing.
func (svc *Service) EditMessage(ctx context.Context, id string, streams step.Streams) (*report.Report, error) {
	state, err := svc.History.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	if err := state.MayReword(); err != nil {
		return nil, err
	}
	command := cmp.Or(svc.Env().Get("VISUAL"), svc.Env().Get("EDITOR"))
	if command == "" && !streams.Terminal {
		return nil, fault.New(fault.Usage, "neither VISUAL nor EDITOR is set").
			ThenDo(fault.VerbMessage.On(state.Run, "--message").WithInput("TEXT"))
	}
	dir, name := svc.Engine().Dir(state.Run), fmt.Sprintf("%03d-message.txt", state.Steps)
	draft := filepath.Join(dir, name)
	if info, err := os.Lstat(draft); err != nil || info.Size() == 0 {
		if err := privatefs.WriteFile(draft, []byte(state.DraftMessage()+"\n")); err != nil {
			return nil, err
		}
	}
	again, editor := fault.VerbMessage.On(state.Run, "--edit"), textEditor(cmp.Or(command, "vi"), streams)
	if err := editor.run(ctx, svc.Host(state.Terms.Root), dir, []repo.Change{{Path: name}}); err != nil {
		return nil, fault.New(fault.InvalidInput, "the editor failed: %w", err).ThenDo(again)
	}
	data, err := os.ReadFile(draft)
	if err != nil {
		return nil, err
	}
	text, err := safetext.Decode(data)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "the message: %w", err).ThenDo(again)
	}
	result, err := svc.Reword(ctx, state.Run, Rewording{Text: &text}, Options{})
	if err == nil && !result.Refused {
		err = os.Remove(draft)
	}
	return result, err
}

// EventHookCheck is the check that runs one of the repository's message or push hooks.
func EventHookCheck(root string, hook land.Hook, mode config.Hooks) config.Check {
	c := step.EventHookCheck(root, hook.Event, hook.Path, hook.Name, hook.Command)
	c.Hooks = cmp.Or(mode, config.HooksAuto)
	return c
}

// takeHooks makes the repository's pre-commit hooks the last checks, and notes its message hooks.
func (svc *Service) takeHooks(ctx context.Context, terms *run.Terms, file config.RepoFile) error {
	terms.Commit.NoTrailers = file.Trailers == config.SwitchOff
	if terms.Base.Plain || terms.Kind == run.KindQuestion {
		return nil
	}
	checkout := land.Open(svc.Host(terms.Root), terms.Root, "")
	hooks, err := checkout.Hooks(ctx, append([]string{"pre-commit"}, land.MessageEvents...)...)
	commit := &terms.Commit
	for _, hook := range hooks {
		if hook.Event == "pre-commit" {
			terms.Checks = append(terms.Checks, HookCheck(terms.Root, hook, cmp.Or(file.Hooks, config.HooksAuto)))
		} else if terms.Kind == run.KindChange && !terms.Base.Dirty {
			check := EventHookCheck(terms.Root, hook, file.Hooks)
			commit.Hooks = append(commit.Hooks, run.MessageHook{Event: hook.Event, Check: check})
		}
	}
	if err == nil && terms.RunsMessageHooks() {
		commit.Author.Name, commit.Author.Email, err = checkout.Author(ctx)
	}
	return err
}
