package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/mail"
)

// MailItem comes before a run's number in the inbox's id for its unread mail.
const MailItem = "mail/"

func (a *App) mailbox(ctx context.Context) (mail.Box, error) {
	state, err := a.state(ctx)
	if err != nil {
		return mail.Box{}, err
	}
	return mail.Box{Journal: state.Journal}, nil
}

// Mail returns a run's messages, oldest first, or for "" those of every run,
// thread by thread. It marks nothing as read.
func (a *App) Mail(ctx context.Context, run string) ([]mail.Message, error) {
	box, err := a.mailbox(ctx)
	if err != nil {
		return nil, err
	}
	if run != "" {
		state, err := a.load(ctx, run)
		if err != nil {
			return nil, err
		}
		return box.Thread(ctx, state.Run)
	}
	threads, err := box.Threads(ctx)
	messages := []mail.Message{}
	for _, thread := range threads {
		messages = append(messages, thread...)
	}
	return messages, err
}

// ReadMail returns a run's messages, and marks those of its agents as read.
func (a *App) ReadMail(ctx context.Context, run string) ([]mail.Message, error) {
	run, err := a.runID(ctx, run)
	if err != nil {
		return nil, err
	}
	thread, err := a.Mail(ctx, run)
	if err != nil {
		return nil, err
	}
	return thread, mail.Box{Journal: a.engine.Journal}.MarkRead(ctx, thread, mail.Agent)
}

// A Thread sums up one run's mail.
type Thread struct {
	Run      string `json:"run"`
	Messages int    `json:"messages"`
	// Unread counts the agents' notes that the person has not seen.
	Unread int          `json:"unread"`
	Last   mail.Message `json:"last"`
}

// Threads lists the runs that have mail, in every repository, the latest last.
func (a *App) Threads(ctx context.Context) ([]Thread, error) {
	box, err := a.mailbox(ctx)
	if err != nil {
		return nil, err
	}
	all, err := box.Threads(ctx)
	threads := make([]Thread, len(all))
	for i, messages := range all {
		last := messages[len(messages)-1]
		threads[i] = Thread{
			Run:      last.Run,
			Messages: len(messages),
			Unread:   mail.Unread(messages, mail.Agent),
			Last:     last,
		}
	}
	return threads, err
}

// SendMail leaves a note for the run's next prompt. It starts no work, and does
// not need the run, which another process may hold. It reports the run as it stands.
func (a *App) SendMail(ctx context.Context, runID, text string) (*report.Report, error) {
	state, err := a.load(ctx, runID)
	if err != nil {
		return nil, err
	}
	if state.Status == run.StatusLanded || state.Status == run.StatusRejected ||
		state.Status == run.StatusReady && state.Terms.Kind == run.KindReview {
		return nil, fault.New(fault.WrongState, "run %s is %s, so no agent would read it", state.Run, state.Status).
			Then("landrail memory add TEXT")
	}
	if state.Terms.Team != "" {
		return nil, fault.New(fault.UnsupportedCapability, "mail stays on this machine, so no agent of the team's run %s would read it", state.Run).
			Then("landrail revise %s NOTE", state.Run)
	}
	if text, err = validateText("message", text, "landrail mail send "+state.Run+" TEXT"); err != nil {
		return nil, err
	}
	agentSet, err := a.currentBench(state.Terms)
	if err != nil {
		return nil, err
	}
	if err := agentSet.refuseSecret("the message", text); err != nil {
		return nil, err
	}
	return a.report(
			state,
		), mail.Box{
			Journal: a.engine.Journal,
		}.Send(
			ctx,
			mail.Message{Run: state.Run, Kind: mail.Note, From: mail.Operator, Text: text},
		)
}

// AnswerAgent answers the question that a run waits on, and works on the run until it halts again.
func (a *App) AnswerAgent(
	ctx context.Context,
	runID, text string,
	limits Limits,
	progress Progress,
) (*report.Report, error) {
	text, err := validateText("answer", text, "landrail mail answer "+runID+" TEXT")
	if err = cmp.Or(err, mail.CheckSize(text)); err != nil {
		return nil, err
	}
	return a.change(ctx, runID, "answer", progress, func(h *held) error {
		if err := cmp.Or(h.agents.refuseSecret("the answer", text), h.Settle(ctx, h.performer)); err != nil {
			return err
		}
		if err := h.reopen(ctx, limits, run.Answered{Text: text}); err != nil {
			return err
		}
		answer := mail.Message{Run: h.State().Run, Kind: mail.Answer, From: mail.Operator, Text: text}
		if err := h.performer.Mail.Send(context.WithoutCancel(ctx), answer); err != nil {
			return h.Halt(ctx, progress.Event, err)
		}
		return h.drive(ctx)
	})
}

// withMail warns of notes that their reader has not seen, so that no one decides on a run without knowing of them.
func (a *App) withMail(ctx context.Context, report *report.Report) *report.Report {
	thread, err := mail.Box{Journal: a.engine.Journal}.Thread(context.WithoutCancel(ctx), report.ID)
	var warnings []string
	if err != nil {
		warnings = append(warnings, "the run's mail cannot be read: "+fault.From(err).Message)
	}
	show := "; see `landrail mail show " + report.ID + "`"
	if n := mail.Unread(thread, mail.Agent); n > 0 {
		warnings = append(warnings, run.Count(n, "unread message", "unread messages")+" from the agents"+show)
	}
	if n := mail.Unread(thread, mail.Operator); n > 0 && !report.State.AtWork() {
		warnings = append(warnings, "no agent has read "+run.Count(n, "message", "messages")+" of yours"+show)
	}
	report.Warnings = slices.Concat(report.Warnings, warnings)
	return report
}

func (a *App) currentBench(terms run.Terms) (*agentSet, error) {
	user, err := config.LoadUser(a.paths)
	if err != nil {
		return nil, err
	}
	return a.agentSet(user, terms)
}

func (a *App) waitingMail(ctx context.Context) ([]inbox.Item, error) {
	threads, err := a.Threads(ctx)
	if err != nil {
		return nil, err
	}
	var items []inbox.Item
	for _, thread := range threads {
		if thread.Unread == 0 {
			continue
		}
		state, err := a.load(ctx, thread.Run)
		if err != nil {
			return nil, err
		}
		items = append(items, inbox.Item{
			ID:         MailItem + thread.Run,
			Kind:       inbox.Mail,
			Run:        thread.Run,
			Repository: state.Terms.Root,
			Title: run.Count(
				thread.Unread,
				"unread message",
				"unread messages",
			),
			Next:  "landrail mail show " + thread.Run,
			Since: thread.Last.At,
		})
	}
	return items, nil
}
