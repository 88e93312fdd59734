package step

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// SetupQuestion is the kind of question that a run asks before its set-up, if another program started it.
const SetupQuestion = "setup"

// awaitSetupApproval returns once a run may execute these set-up commands. A
// person's own run always may. A run that another program started waits for a
// person, whose approval is remembered for exactly these commands in this checkout.
func (p *Performer) awaitSetupApproval(ctx context.Context, state run.State, commands []string) error {
	if state.Terms.Caller == "" {
		return nil
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "set-up allowance %q", commands)))
	if allowed, err := config.Trusted(p.deps.Paths, state.Terms.Root, digest); allowed || err != nil {
		return err
	}
	text := p.deps.Redactor.String(strings.Join(commands, "\n"))
	q := journal.Question{
		Run:     state.Run,
		Kind:    SetupQuestion,
		Subject: p.subject(strings.ReplaceAll(text, "\n", "; ")),
		Detail:  text,
		Choices: []string{Allow, Deny},
	}
	q, err := p.deps.Operator.Ask(ctx, q, func(journal.Question) {})
	switch {
	case err != nil:
		return err
	case q.Answer == "":
		return cmp.Or(ctx.Err(), context.Canceled)
	case q.Answer != Allow:
		return fault.New(fault.NotPermitted, "the set-up was denied: %s", q.Subject).
			ThenDo(fault.VerbResume.On(state.Run))
	}
	return config.Trust(p.deps.Paths, state.Terms.Root, digest)
}
