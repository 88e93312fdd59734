package runs

import (
	"cmp"
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/mail"
)

// Mail returns a run's messages, oldest first, or for "" those of every run,
// thread by thread. It marks nothing as read.
func (svc *Service) Mail(ctx context.Context, run string) ([]mail.Message, error) {
	box, err := svc.Mailbox(ctx)
	if err != nil {
		return nil, err
	}
	if run != "" {
		state, err := svc.History.Load(ctx, run)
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
func (svc *Service) ReadMail(ctx context.Context, run string) ([]mail.Message, error) {
	run, err := svc.History.RunID(ctx, run)
	if err != nil {
		return nil, err
	}
	thread, err := svc.Mail(ctx, run)
	if err != nil {
		return nil, err
	}
	return thread, mail.Box{Journal: svc.Engine().Journal}.MarkRead(ctx, thread, mail.Agent)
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
func (svc *Service) Threads(ctx context.Context) ([]Thread, error) {
	box, err := svc.Mailbox(ctx)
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
func (svc *Service) SendMail(ctx context.Context, runID, text string) (*report.Report, error) {
	state, err := svc.History.Load(ctx, runID)
	if err != nil {
		return nil, err
	}
	if state.Status == run.StatusLanded || state.Status == run.StatusRejected ||
		state.Status == run.StatusReady && state.Terms.Kind == run.KindReview {
		return nil, fault.New(fault.WrongState, "run %s is %s, so no agent would read it", state.Run, state.Status).
			Then("landrail memory add TEXT")
	}
	return svc.History.Report(state), svc.post(ctx, state, mail.Note, text)
}

// post checks a note of the person's, and adds it to the run's thread.
func (svc *Service) post(ctx context.Context, state run.State, kind mail.Kind, text string) error {
	if svc.Env().Get("LANDRAIL_ROLE") != "" {
		return fault.New(fault.NotPermitted, "an agent inside a run cannot write to a run as the person").
			Then("landrail inbox")
	}
	if err := svc.Executors.For(state.Terms).AdmitMail(state.Run); err != nil {
		return err
	}
	example := "landrail mail send " + state.Run + " TEXT"
	if kind == mail.Steer {
		example = "landrail steer " + state.Run + " NOTE"
	}
	text, err := validateText("message", text, example)
	if err != nil {
		return err
	}
	agents, err := svc.CurrentAgents(state.Terms)
	if err != nil {
		return err
	}
	if err := agents.RefuseSecret("the message", text); err != nil {
		return err
	}
	box := mail.Box{Journal: svc.Engine().Journal}
	return box.Send(ctx, mail.Message{Run: state.Run, Kind: kind, From: mail.Operator, Text: text})
}

// AnswerAgent answers the question that a run waits on, and works on the run until it halts again.
func (svc *Service) AnswerAgent(
	ctx context.Context,
	runID, text string,
	limits Limits,
	options Options,
) (*report.Report, error) {
	text, err := validateText("answer", text, "landrail mail answer "+runID+" TEXT")
	if err = cmp.Or(err, mail.CheckSize(text)); err != nil {
		return nil, err
	}
	return svc.Change(ctx, runID, Change{Name: "answer", Options: options}, func(h *Held) error {
		if err := cmp.Or(h.Agents.RefuseSecret("the answer", text), h.settle(ctx)); err != nil {
			return err
		}
		if err := h.reopen(ctx, limits, run.Answered{Text: text}); err != nil {
			return err
		}
		answer := mail.Message{Run: h.State().Run, Kind: mail.Answer, From: mail.Operator, Text: text}
		box := mail.Box{Journal: svc.Engine().Journal}
		if err := box.Send(context.WithoutCancel(ctx), answer); err != nil {
			return h.Halt(ctx, h.Progress.Event, err)
		}
		return h.drive(ctx)
	})
}
