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

// SetupQuestion is the kind of question that a caller's run asks before it downloads.
const SetupQuestion = "setup"

// awaitAllowance returns once a run may execute these set-up commands. A
// person's own run always may. A caller's waits for a person, whose allowance
// then lasts for exactly these commands in this checkout.
func (p *Performer) awaitAllowance(ctx context.Context, state run.State, commands []string) error {
	if state.Terms.Caller == "" {
		return nil
	}
	if p.Visiting {
		return fault.New(
			fault.NotPermitted,
			"set-up commands wait for a person's allowance, which no worker can ask for",
		)
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "set-up allowance %q", commands)))
	if allowed, err := config.Trusted(p.Paths, state.Terms.Root, digest); allowed || err != nil {
		return err
	}
	text := p.Redactor.String(strings.Join(commands, "\n"))
	q := journal.Question{
		Run:     state.Run,
		Kind:    SetupQuestion,
		Subject: p.subject(strings.ReplaceAll(text, "\n", "; ")),
		Detail:  text,
		Choices: []string{Allow, Deny},
	}
	q, err := p.Questions.Ask(ctx, q, func(q journal.Question) {
		if p.Asked != nil {
			p.Asked(q)
		}
	})
	switch {
	case err != nil:
		return err
	case q.Answer == "":
		return cmp.Or(ctx.Err(), context.Canceled)
	case q.Answer != Allow:
		return fault.New(fault.NotPermitted, "the set-up was denied: %s", q.Subject).
			Then("landrail resume %s", state.Run)
	}
	return config.Trust(p.Paths, state.Terms.Root, digest)
}
