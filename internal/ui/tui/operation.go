package tui

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
)

// An operation is a request that is in progress.
type operation struct {
	// The subject offers no keys until the operation ends. The label says what is happening.
	subject, label string
	dir            string // "" is the working folder
	do             func(context.Context, *app.App) result

	prompt *prompt // that asked for it
	result result
}

type result struct {
	text string
	err  error
	// then is the step that follows, unless the person is at another prompt by then.
	then func() tea.Cmd
}

type notice struct {
	text string
	bad  bool
}

func (r result) notice() notice {
	if r.err == nil {
		return notice{text: r.text}
	}
	why := fault.From(r.err)
	text := strings.TrimSpace(r.text + "\n" + string(why.Code) + ": " + why.Message)
	if why.Next != "" {
		text += "\nnext: " + why.Next
	}
	return notice{text: text, bad: true}
}

// outcome turns a run's report into a result. A refusal becomes an error.
func outcome(report *report.Report, err error, done string) result {
	switch {
	case err != nil:
		return result{err: err}
	case report.Refused:
		return result{err: report.Fault()}
	}
	return result{text: strings.Join(append([]string{"#" + report.ID + " " + done}, report.Notices...), "\n")}
}

// resultOf returns a result that shows the text, or the error if there is one.
func resultOf(text string, err error) result {
	if err != nil {
		return result{err: err}
	}
	return result{text: text}
}

// perform starts op, which runs to its end even if the interface is closed.
func (m *model) perform(op operation) tea.Cmd {
	op.prompt = m.prompt
	if op.dir == "" {
		op.dir = m.Dir
	}
	m.pending = append(m.pending, &op)
	m.operations.Go(func() {
		err := m.with(op.dir, func(a *app.App) error {
			op.result = op.do(context.WithoutCancel(m.ctx), a)
			return nil
		})
		if op.result.err == nil {
			op.result.err = err
		}
		m.send(&op)
	})
	return nil
}

func (m *model) finish(op *operation) tea.Cmd {
	m.pending = slices.DeleteFunc(m.pending, func(other *operation) bool { return other == op })
	m.notice = op.result.notice()
	if fault.Is(op.result.err, fault.VaultLocked) {
		m.notice.text += " (or u, outside a prompt)"
	}
	if p := op.prompt; p != nil {
		p.sending = false
		if op.result.err == nil || op.result.then != nil {
			delete(m.drafts, p.title)
			if m.prompt == p {
				m.prompt = nil
			}
		}
	}
	cmds := []tea.Cmd{m.refresh()}
	if op.subject != "" {
		cmds = append(cmds, m.settle()) // the screen still shows the state before the operation
	}
	if op.result.then != nil && m.prompt == nil {
		cmds = append(cmds, op.result.then())
	}
	return tea.Batch(cmds...)
}

func (m *model) busyWith(subject string) bool {
	return slices.ContainsFunc(m.pending, func(op *operation) bool { return op.subject == subject })
}
