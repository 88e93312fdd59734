package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// An action is a key that acts on the subject. It holds what was on screen when it was offered.
type action struct {
	key, label string
	do         func() tea.Cmd
}

// A subject is what is on screen to be acted on: a run as it was read, or another row.
type subject struct {
	row
	report *report.Report
}

func (m *model) subject() subject {
	if m.run != nil {
		if report := m.run.Report(); report != nil {
			return subject{row: row{id: report.ID, run: report.ID}, report: report}
		}
		return subject{}
	}
	r := m.lists[m.tab].selected()
	switch {
	case !r.isRun():
		return subject{row: r}
	case m.detail.id == r.id && m.detail.report != nil:
		return subject{row: r, report: m.detail.report}
	}
	return subject{}
}

// identity changes whenever a key would start to mean something else.
func (s subject) identity() string {
	switch {
	case s.report == nil:
		return s.id
	case s.report.State.AtWork():
		return s.id + " at work"
	case s.report.Candidate == nil:
		return s.id + " " + string(s.report.State)
	}
	return s.id + " " + string(s.report.State) + " " + s.report.Candidate.Tree + " " + s.report.Candidate.Message
}

func (m *model) actions() []action {
	switch s := m.subject(); {
	case s.id == "", m.run == nil && m.layout().detailHeight == 0:
		return nil
	case s.report == nil && s.item == nil: // a running workflow, which this process may be driving
		return []action{{key: "s", label: "stop", do: func() tea.Cmd { return m.stopWorkflow(s.id) }}}
	case m.busyWith(s.id):
		return nil
	case m.run != nil && m.run.Picking():
		return m.pickActions(s.id)
	case s.report != nil:
		return slices.Concat(m.runActions(s.report), m.commentActions(s.report),
			m.rivalActions(s.report), m.historyActions(s.summary))
	default:
		return m.itemActions(*s.item)
	}
}

func (m *model) stopWorkflow(id string) tea.Cmd {
	return m.perform(operation{subject: id, label: "stopping " + id, do: func(ctx context.Context, a *app.App) result {
		_, err := a.Tasks.StopTasks(ctx, id)
		return resultOf(id+" was stopped, and is in the history", err)
	}})
}

// choiceKey is the same for a choice wherever it is offered: a goes ahead, and x does not.
func choiceKey(choice string) string {
	switch choice {
	case "allow", "approve":
		return "a"
	case "deny", "drop", "abort":
		return "x"
	case "retry", "switch", "stack", "edit":
		return choice[:1]
	}
	return strings.ToUpper(choice[:1])
}

// choices offers a key for each choice. Approval is offered only once the whole detail has been on screen.
func (m *model) choices(id string, choices []string, choose func(choice string) tea.Cmd) (actions []action) {
	for _, choice := range choices {
		do := func() tea.Cmd { return choose(choice) }
		switch {
		case choice == run.Stack && m.moreBelow(): // it approves too
		case choiceKey(choice) == "a" && m.moreBelow():
			actions = append(
				actions,
				action{key: "space", label: "read on, to " + choice, do: func() tea.Cmd { return m.navigate("space") }},
			)
		case choice == run.Abort:
			question := "Abort " + id + "? It cannot be resumed afterwards."
			if m.detail.report != nil {
				question = "Abort " + id + "? Its edits are kept, and you can resume it later."
			}
			confirm := func() tea.Cmd { return m.confirm(question, nil, do) }
			actions = append(actions, action{key: "x", label: choice, do: confirm})
		default:
			actions = append(actions, action{key: choiceKey(choice), label: choice, do: do})
		}
	}
	return actions
}

func (m *model) itemActions(item inbox.Item) []action {
	if item.Kind == inbox.Mail {
		if m.detail.mail == nil || m.moreBelow() {
			return nil
		}
		return []action{{key: "a", label: "mark as read", do: func() tea.Cmd {
			return m.perform(
				operation{
					subject: item.ID,
					label:   "marking mail as read",
					do: func(ctx context.Context, a *app.App) result {
						_, err := a.Runs.ReadMail(ctx, item.Run)
						return resultOf("the mail of #"+item.Run+" is marked as read", err)
					},
				},
			)
		}}, m.mailAction(item.Run)}
	}
	return m.choices(item.ID, item.Choices, func(choice string) tea.Cmd {
		return m.perform(
			operation{subject: item.ID, label: "deciding " + item.ID, do: func(ctx context.Context, a *app.App) result {
				decided, err := a.Inbox.Decide(ctx, item.ID, inbox.Decision{Choice: choice})
				if err == nil && decided.Workflow != nil {
					return workflowResult(decided.Workflow, choice)
				}
				return resultOf(item.ID+": "+choice, err)
			}},
		)
	})
}

func workflowResult(report *tasks.WorkflowReport, choice string) result {
	r := result{text: fmt.Sprintf("%s: %s; it is now %s", report.ID, choice, report.State)}
	if report.Error != nil && choice != run.Abort && report.Code != fault.Interrupted {
		r.err = report.Error
	}
	return r
}

// historyActions are offered only in the history, where their effect shows.
func (m *model) historyActions(summary *journal.Summary) []action {
	if summary == nil || m.tab != historyTab {
		return nil
	}
	mark := func(done string, do func(context.Context, *app.App) error) tea.Cmd {
		return m.perform(
			operation{
				subject: summary.ID,
				label:   "marking #" + summary.ID,
				do: func(ctx context.Context, a *app.App) result {
					return resultOf("#"+summary.ID+" "+done, do(ctx, a))
				},
			},
		)
	}
	pin, pinned, archive, archived := "pin", "is pinned", "archive", "is archived; Z lists the archive"
	if summary.Pinned {
		pin, pinned = "unpin", "is no longer pinned"
	}
	if summary.Archived {
		archive, archived = "restore", "is back in the history"
	}
	actions := []action{
		{key: "N", label: "rename", do: func() tea.Cmd {
			m.ask(
				&prompt{
					title:    "Name #" + summary.ID + " (leave it empty to show its goal again)",
					initial:  summary.Name,
					optional: true,
					submit: func(name string) tea.Cmd {
						return mark(
							"is renamed",
							func(ctx context.Context, a *app.App) error { return a.History.Rename(ctx, summary.ID, name) },
						)
					},
				},
			)
			return nil
		}},
		{key: "p", label: pin, do: func() tea.Cmd {
			return mark(
				pinned,
				func(ctx context.Context, a *app.App) error { return a.History.Pin(ctx, summary.ID, !summary.Pinned) },
			)
		}},
	}
	if inbox := &m.lists[inboxTab]; run.Status(summary.Status).AtWork() ||
		summary.Status != string(run.StatusFailed) && inbox.find(summary.ID) >= 0 {
		return actions // it would be refused
	}
	return append(actions, action{key: "z", label: archive, do: func() tea.Cmd {
		return mark(
			archived,
			func(ctx context.Context, a *app.App) error {
				return a.History.Archive(ctx, summary.ID, !summary.Archived)
			},
		)
	}})
}
