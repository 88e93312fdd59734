package tui

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/review"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// commentActions begin a comment in the diff, and send the drafts.
func (m *model) commentActions(r *report.Report) (actions []action) {
	if m.run == nil {
		return nil
	}
	if m.run.MayPick() {
		actions = append(actions, action{key: "C", label: "comment", do: func() tea.Cmd {
			m.run.StartPicking()
			return nil
		}})
	}
	if m.run.Unsent() == 0 || r.State.AtWork() || !review.TakesComments(r.Kind, r.State) {
		return actions
	}
	send := func(ctx context.Context, a *app.App, _ string) (*report.Report, error) {
		return a.Review.Send(ctx, r.ID)
	}
	label := "send " + run.Count(m.run.Unsent(), "comment", "comments")
	return append(actions, keyAction("S", label, m.onRun(r.ID, "continues with your comments", send)))
}

// pickActions replace the run's own keys while the diff has a cursor.
func (m *model) pickActions(id string) []action {
	leave := action{key: "esc", label: "cancel", do: func() tea.Cmd {
		m.run.StopPicking()
		return nil
	}}
	draft := m.run.PickedDraft()
	if draft == nil {
		edit, ok := m.run.Picked()
		if !ok {
			return []action{leave}
		}
		write := func() tea.Cmd { return m.writeComment(id, edit, "Comment on "+edit.Place.String()) }
		return []action{{key: "enter", label: "comment here", do: write}, leave}
	}
	edit := review.Edit{ID: draft.ID, Version: draft.Version, Text: draft.Text, Place: draft.Place, Trees: draft.Trees}
	remove := action{key: "x", label: "delete the draft", do: func() tea.Cmd {
		m.run.StopPicking()
		return m.perform(operation{label: "deleting a draft", do: func(ctx context.Context, a *app.App) result {
			return resultOf("the draft is deleted", a.Review.Delete(ctx, id, edit))
		}})
	}}
	if draft.IsTick() {
		return []action{remove, leave}
	}
	write := func() tea.Cmd { return m.writeComment(id, edit, "Edit the comment on "+draft.Where) }
	return []action{{key: "enter", label: "edit the draft", do: write}, remove, leave}
}

// A draftWriter stores a comment while it is typed. Its saves take turns, and each stores the latest text.
type draftWriter struct {
	run    string
	latest atomic.Pointer[string]

	saving sync.Mutex
	edit   review.Edit // as it was last stored
}

func (w *draftWriter) save(ctx context.Context, a *app.App) error {
	w.saving.Lock()
	defer w.saving.Unlock()
	edit := w.edit
	if edit.Text = *w.latest.Load(); edit.Text == w.edit.Text {
		return nil
	}
	saved, err := a.Review.Save(ctx, w.run, edit)
	if err == nil {
		w.edit.ID, w.edit.Version, w.edit.Text = saved.ID, saved.Version, edit.Text
	}
	return err
}

func (m *model) writeComment(id string, edit review.Edit, title string) tea.Cmd {
	m.run.StopPicking()
	edit.Writer = rand.Text()
	writer := &draftWriter{run: id, edit: edit}
	writer.latest.Store(&edit.Text)
	keep := func(text string) tea.Cmd {
		writer.latest.Store(&text)
		m.drafts[title] = text // until it is stored, so that a failure loses nothing
		return m.perform(operation{label: "saving a draft", do: func(ctx context.Context, a *app.App) result {
			if err := writer.save(ctx, a); err != nil {
				return result{err: err}
			}
			return result{text: "the draft is saved; S sends all drafts as one revision", then: func() tea.Cmd {
				delete(m.drafts, title)
				return nil
			}}
		}})
	}
	typed := func(text string) tea.Cmd {
		if m.prompt == nil && *writer.latest.Load() != "" { // it was closed, which keeps what was typed
			return keep(*writer.latest.Load())
		} else if text == "" {
			return nil
		}
		writer.latest.Store(&text)
		m.operations.Go(func() {
			// The save that ends the prompt reports a failure.
			_ = m.with(m.Dir, func(a *app.App) error { return writer.save(context.WithoutCancel(m.ctx), a) })
		})
		return nil
	}
	m.ask(&prompt{title: title, initial: edit.Text, typed: typed, submit: keep})
	return nil
}

// warnOfDrafts makes each action ask first if the run has comments that were never sent.
func (m *model) warnOfDrafts(id string, actions []action) []action {
	for i, original := range actions {
		actions[i].do = func() tea.Cmd {
			var unsent int
			err := m.with(m.Dir, func(a *app.App) (err error) {
				unsent, err = a.Review.Unsent(m.ctx, id)
				return err
			})
			reason := review.UnsentWarning(unsent)
			if err != nil {
				reason = err.Error()
			} else if unsent == 0 {
				return original.do()
			}
			return m.confirm("Go on with #"+id+" without its comments?", []string{reason}, original.do)
		}
	}
	return actions
}
