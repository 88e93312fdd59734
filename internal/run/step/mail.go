package step

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent/tools"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/mail"
	"github.com/landrail/landrail/internal/run/memory"
	"github.com/landrail/landrail/internal/run/prompt"
)

// mailTools returns the tools with which the pending call's agent writes to the person.
// If the agent asks a question, its text is put in question.
func (p *Performer) mailTools(state run.State, question *string) []tools.Tool {
	offered := []tools.Tool{
		textTool(
			"send_mail",
			"Leave the person a note that they would otherwise miss, such as a problem outside your task. "+
				"No reply comes.",
			func(ctx context.Context, text string) (string, error) {
				_, err := p.send(ctx, state, mail.Note, text)
				return "Sent. Go on with your work.", err
			},
		),
		textTool(
			"propose_memory",
			"Propose one durable fact about this repository, in a line, that would save a later agent time. "+
				"It is used only if the person approves it. Never include a secret.",
			func(ctx context.Context, text string) (string, error) { return p.propose(ctx, state, text) },
		),
	}
	if !p.deps.Operator.TakesNotes() {
		offered = nil
	}
	if !state.MayAsk() {
		return offered
	}
	return append(
		offered,
		textTool("ask_operator", "Ask the person a question that you cannot go on without, and then end your turn. "+
			"The run waits, your edits are kept, and you are called again with the answer. Put all that you "+
			"need into one question.",
			func(ctx context.Context, text string) (_ string, err error) {
				if *question != "" {
					return "", errors.New("you have already left a question; end your turn")
				}
				*question, err = p.send(ctx, state, mail.Question, text)
				return "The question is left. End your turn now, and do not wait: you will be called again " +
					"with the answer.", err
			}),
	)
}

// textTool makes a tool whose one argument is a text.
func textTool(name, description string, call func(ctx context.Context, text string) (string, error)) tools.Tool {
	return tools.Tool{
		Name: name, Description: description,
		Schema: json.RawMessage(`{"type":"object","properties":{"text":{"type":"string"}},"required":["text"]}`),
		Call: func(ctx context.Context, arguments json.RawMessage) (string, error) {
			var given struct {
				Text string `json:"text"`
			}
			if json.Unmarshal(arguments, &given) != nil {
				return "", errors.New("text must be a string")
			}
			reply, err := call(context.WithoutCancel(ctx), given.Text)
			if err != nil {
				return "", errors.New(fault.From(err).Message)
			}
			return reply, nil
		},
	}
}

// send returns the text as it was stored.
func (p *Performer) send(ctx context.Context, state run.State, kind mail.Kind, text string) (string, error) {
	text = strings.TrimSpace(p.redacted(p.deps.Redactor.String(text)))
	if text == "" {
		return "", errors.New("text is empty")
	}
	message := mail.Message{
		Run:   state.Run,
		Kind:  kind,
		From:  mail.Agent,
		Agent: state.Pending.Agent,
		Role:  state.Pending.Role(),
		Text:  text,
	}
	if err := p.deps.Operator.Send(ctx, message); err != nil {
		return "", err
	}
	return text, nil
}

func (p *Performer) propose(ctx context.Context, state run.State, text string) (string, error) {
	text, err := memory.Clean(text, p.deps.Redactor)
	if err != nil {
		return "", err
	}
	scope := memory.Scope{Repository: state.Terms.Root, Named: namedCaller(state)}
	fact, err := p.deps.Operator.Propose(
		ctx,
		memory.Fact{Scope: scope, Text: text, Run: state.Run, Agent: state.Pending.Agent},
	)
	return fmt.Sprintf("Proposed as %s. Go on with your work.", fact.ID), err
}

// namedCaller is the named agent that makes the pending call, or "".
func namedCaller(state run.State) string {
	if state.Pending.Role() != state.Terms.Kind.MainRole() {
		return ""
	}
	return state.Terms.Named.Name
}

// addMail puts into a prompt what the person has approved, answered and sent.
// A call remembers no earlier one, so mail that was read stays in.
func (p *Performer) addMail(ctx context.Context, state run.State, data *prompt.Data) error {
	data.MayAsk, data.Exchanges = state.MayAsk(), state.Exchanges
	data.Memories = slices.Clone(state.Terms.Memories.Repository)
	if namedCaller(state) != "" {
		data.Memories = append(data.Memories, state.Terms.Memories.Named...)
	}
	var err error
	data.Mail, err = p.deps.Operator.ReadNotes(ctx, state.Run)
	return err
}
