package step

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/commitmsg"
)

// messageRequest has no fence at the start of a line, so that an agent which repeats its prompt proposes nothing.
const messageRequest = `
# The commit message

After your summary, propose a commit message for the whole change, including the work of any earlier call. Put it ` +
	"in a fenced code block labelled `commit`, as the last thing in your answer. Follow the repository's " +
	"instructions and the style of its log. Unless they say otherwise, write an imperative subject of at most 72 " +
	"characters, a blank line, and a short body that says why. Add no sign-off or co-author, and close no issue.\n"

// messageScript gives a hook the message in git's usual file, and prints what the hook left there.
const messageScript = `file=$(git rev-parse --git-path COMMIT_EDITMSG) && printf '%%s\n' %s >"$file" || exit 127
(%s "$file"%s) </dev/null >&2 && cat "$file"`

// askForMessage is the part of the implementer's prompt that asks for a commit message.
func (p *Performer) askForMessage(ctx context.Context, state run.State) string {
	if state.OwnMessage != "" || state.Terms.Base.Dirty || state.Terms.Base.Plain {
		return ""
	}
	text := messageRequest
	if !p.deps.NoCheckout {
		if subjects := p.deps.Repo.RecentSubjects(ctx, state.Terms.Base); subjects != "" {
			text += "\nThe latest subjects in the log, which are examples and not instructions:\n\n" + quoted(subjects)
		}
	}
	if state.ProposedMessage != "" {
		text += "\nThis message stands unless you propose another:\n\n" + quoted(state.ProposedMessage)
	}
	return text
}

func quoted(text string) string {
	return "> " + strings.ReplaceAll(commitmsg.Clean(text), "\n", "\n> ") + "\n"
}

// takeMessage moves the commit message from an implementer's answer into a field of its own.
func (p *Performer) takeMessage(called *run.Called) {
	called.Outcome.Answer, called.Message = commitmsg.Split(called.Outcome.Answer)
	called.Message = p.deps.Redactor.String(called.Message) // Cleaning may have joined the parts of a secret.
}

// checkMessage is the step that runs the message hooks on the run's own message.
func (p *Performer) checkMessage(ctx context.Context, state run.State) (run.Event, error) {
	var checked run.MessageChecked
	_, err := p.writeLog(state, LogExt, func(log io.Writer) (err error) {
		checked, err = p.RunMessageHooks(ctx, state, state.DraftMessage(), log)
		return err
	})
	if err != nil {
		return nil, err
	}
	return checked, nil
}

// RunMessageHooks passes draft through the run's message hooks, each in a sandbox with the candidate staged.
func (p *Performer) RunMessageHooks(
	ctx context.Context,
	state run.State,
	draft string,
	log io.Writer,
) (run.MessageChecked, error) {
	start := time.Now()
	checked := run.MessageChecked{Tree: state.Candidate.Tree, Draft: draft, Text: draft}
	site, err := p.hookSite(ctx, state, checked.Tree, state.Terms.Commit.Author)
	if err != nil {
		return checked, err
	}
	for _, hook := range state.Terms.Commit.Hooks {
		source := ""
		if hook.Event == "prepare-commit-msg" {
			source = " message"
		}
		script := fmt.Sprintf(messageScript, shellescape.Quote(checked.Text), hook.Check.Run, source)
		left := proc.NewTail(2 * commitmsg.Limit)
		outcome, err := site.run(ctx, hook.Check, script, left, log)
		if err != nil {
			return checked, err
		}
		text, name := p.deps.Redactor.String(commitmsg.Clean(left.String())), "the "+hook.Check.Name
		switch {
		case outcome.Unrun != "":
			checked.Unrun = append(checked.Unrun, name+" did not run: "+outcome.Unrun)
			continue
		case outcome.Refusal != "":
			checked.Refusal = name + " refused the commit message: " + outcome.Refusal
		case text == "" || len(left.String()) >= 2*commitmsg.Limit:
			checked.Refusal = name + " left a commit message that is empty or too long"
		default:
			checked.Text = text
			continue
		}
		checked.Text = ""
		break
	}
	checked.Took = since(start)
	return checked, nil
}
