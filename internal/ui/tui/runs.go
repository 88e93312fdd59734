package tui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// A request is an operation on a run, with the text of its prompt if it has one.
type request func(ctx context.Context, a *app.App, text string) (*report.Report, error)

// onRun performs a request on a run, and shows done if it succeeds.
func (m *model) onRun(id, done string, do request) func(text string) tea.Cmd {
	return func(text string) tea.Cmd {
		return m.perform(
			operation{subject: id, label: "working on #" + id, do: func(ctx context.Context, a *app.App) result {
				report, err := do(ctx, a, text)
				return outcome(report, err, done)
			}},
		)
	}
}

func keyAction(key, label string, submit func(string) tea.Cmd) action {
	return action{key: key, label: label, do: func() tea.Cmd { return submit("") }}
}

func (m *model) promptAction(key, label string, p prompt) action {
	return action{key: key, label: label, do: func() tea.Cmd {
		m.ask(&p)
		return nil
	}}
}

func (m *model) runActions(r *report.Report) []action {
	id := r.ID
	switch {
	case r.State.AtWork():
		return append(
			append(m.questionActions(r), m.steerActions(r)...),
			m.mailAction(id),
			keyAction(
				"s",
				"stop",
				m.onRun(
					id,
					"is stopped, and its edits are kept",
					func(ctx context.Context, a *app.App, _ string) (*report.Report, error) {
						return a.Runs.Stop(ctx, id)
					},
				),
			),
		)
	case r.State == run.StatusLanded, r.State == run.StatusRejected:
		return nil
	case len(r.Choices) > 0:
		return m.choices("#"+id, r.Choices, func(choice string) tea.Cmd { return m.decide(r, choice) })
	}
	actions := append(m.warnOfDrafts(id, m.acceptActions(r)), m.resolveActions(r)...)
	revise := m.onRun(
		id,
		"continues with your note",
		func(ctx context.Context, a *app.App, note string) (*report.Report, error) {
			return a.Runs.Revise(ctx, id, note, runs.Limits{}, runs.Options{Detach: true})
		},
	)
	switch {
	case r.Code == fault.AnswerNeeded:
		answer := m.onRun(
			id,
			"continues with your answer",
			func(ctx context.Context, a *app.App, text string) (*report.Report, error) {
				return a.Runs.AnswerAgent(ctx, id, text, runs.Limits{}, runs.Options{Detach: true})
			},
		)
		actions = append(actions, m.promptAction("r", "answer", prompt{title: "Answer #" + id, submit: answer}))
	case r.Kind == run.KindQuestion:
		actions = append(
			actions,
			m.promptAction("r", "follow up", prompt{title: "Follow up on #" + id, submit: revise}),
		)
	case r.Kind == run.KindChange:
		actions = append(
			actions,
			m.promptAction("r", "revise", prompt{title: "What should change in #" + id + "?", submit: revise}),
		)
	}
	actions = append(actions, m.messageActions(r)...)
	if r.AskForTests() != nil {
		ask := func(ctx context.Context, a *app.App, _ string) (*report.Report, error) {
			return a.Runs.ReviseWith(ctx, id, runs.Revision{Tests: true}, runs.Options{Detach: true})
		}
		actions = append(
			actions,
			keyAction("t", "ask for tests", m.onRun(id, "continues with a request for tests", ask)),
		)
	}
	if r.State == run.StatusStopped || r.State == run.StatusFailed ||
		r.State == run.StatusWaiting && !r.Waivable && r.Code != fault.AnswerNeeded {
		actions = append(
			actions,
			keyAction(
				"c",
				"resume",
				m.onRun(id, "continues", func(ctx context.Context, a *app.App, _ string) (*report.Report, error) {
					return a.Runs.Resume(ctx, id, runs.Limits{}, runs.Options{Detach: true})
				}),
			),
		)
	}
	if r.Kind != run.KindChange && r.State == run.StatusReady {
		return actions
	}
	reject := m.onRun(id, "is rejected", func(ctx context.Context, a *app.App, note string) (*report.Report, error) {
		return a.Runs.Reject(ctx, id, note)
	})
	return append(
		actions,
		m.promptAction(
			"x",
			"reject",
			prompt{title: "Reject #" + id + "? A note is optional.", optional: true, submit: reject},
		),
	)
}

func (m *model) decide(r *report.Report, choice string) tea.Cmd {
	submit := m.onRun(
		r.ID,
		"is decided: "+choice,
		func(ctx context.Context, a *app.App, plan string) (*report.Report, error) {
			decided, err := a.Inbox.Decide(ctx, r.ID, inbox.Decision{
				Choice:  choice,
				Plan:    func() (string, error) { return plan, nil },
				Options: runs.Options{Detach: true},
			})
			return decided.Run, err
		},
	)
	if choice != run.EditPlan || r.Plan == nil {
		return submit("")
	}
	m.ask(&prompt{title: "Edit the plan of #" + r.ID, initial: r.Plan.String(), submit: submit})
	return nil
}

func (m *model) mailAction(id string) action {
	send := m.onRun(
		id,
		"has your message for its next prompt",
		func(ctx context.Context, a *app.App, text string) (*report.Report, error) {
			return a.Runs.SendMail(ctx, id, text)
		},
	)
	return m.promptAction("m", "message", prompt{title: "Message to the agents of #" + id, submit: send})
}

// questionActions lead to the inbox, where a question is shown whole.
func (m *model) questionActions(r *report.Report) []action {
	inbox := &m.lists[inboxTab]
	i := slices.IndexFunc(
		inbox.rows,
		func(waiting row) bool { return len(r.Questions) > 0 && waiting.id == r.Questions[0].ID },
	)
	if i < 0 {
		return nil
	}
	return []action{{key: "i", label: "see its question", do: func() tea.Cmd {
		m.run, inbox.cursor = nil, i
		m.switchTab(inboxTab)
		return nil
	}}}
}

func (m *model) rivalActions(r *report.Report) []action {
	if r.Race == nil || len(r.Race.Rivals) < 2 {
		return nil
	}
	next := r.Race.NextRival()
	return []action{{key: ">", label: "rival #" + next, do: func() tea.Cmd { return m.openRun(next) }}}
}
