package tui

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/vault"
)

// defaultAgent stands for no named agent. No name can have its spaces.
const defaultAgent = "the usual one"

// start asks for a task or a question. It reads only the configuration, and does
// so at once, so that the next letters typed are not taken for commands.
func (m *model) start(question bool) tea.Cmd {
	place := &option{key: "ctrl+r", label: "folder"}
	who := &option{key: "tab", label: "agent", values: []string{defaultAgent}}
	err := m.with(m.Dir, func(a *app.App) error {
		root, _ := a.History.Folders()
		if root != "" {
			place.values = append(place.values, m.Dir)
		}
		for _, l := range m.lists {
			for _, r := range l.rows {
				if r.run != "" && r.repository != root && !slices.Contains(place.values, r.repository) {
					place.values = append(place.values, r.repository)
				}
			}
		}
		named, err := a.Setup.NamedAgents()
		for _, info := range named {
			if question || info.MakesChanges {
				who.values = append(who.values, info.Name)
			}
		}
		return err
	})
	if err != nil {
		m.notice = result{err: err}.notice()
		return nil
	}
	if len(place.values) == 0 {
		place.values = []string{m.Dir}
	}
	title, kind := "What should be done?", run.KindChange
	if question {
		title, kind = "What do you want to know?", run.KindQuestion
	}
	m.ask(&prompt{title: title, options: []*option{place, who}, submit: func(goal string) tea.Cmd {
		request := runs.Request{Kind: kind, Goal: goal}
		if who.index > 0 {
			request.Named = who.value()
		}
		return m.perform(
			operation{label: "starting a run", dir: place.value(), do: func(ctx context.Context, a *app.App) result {
				return m.detach(ctx, a, request)
			}},
		)
	}})
	return nil
}

func (m *model) detach(ctx context.Context, a *app.App, request runs.Request) result {
	draft, err := a.Runs.Propose(ctx, request)
	if err != nil {
		return result{err: err}
	}
	if draft, err = a.Runs.Confine(ctx, draft); err != nil {
		return result{err: err}
	}
	report, err := a.Runs.Start(ctx, draft, runs.Options{Detach: true})
	if err != nil {
		return result{err: err}
	}
	notes := append([]string{"#" + report.ID + " has started, and continues if you quit"}, draft.Notices...)
	if n := draft.Terms.Base.Uncommitted; n > 0 && !draft.Terms.Base.Dirty {
		notes = append(
			notes,
			run.Count(n, "uncommitted file", "uncommitted files")+" left out; `landrail run --dirty` includes them",
		)
	}
	if draft.Terms.Sandbox == "none" {
		notes = append(notes, "it is NOT CONFINED: your files and the network are open")
	}
	return result{text: strings.Join(notes, "\n"), then: func() tea.Cmd { return m.openRun(report.ID) }}
}

// unlock opens its prompt at once, so that no letter of a passphrase is taken for a key.
func (m *model) unlock() tea.Cmd {
	m.ask(
		&prompt{
			title:    "The vault's passphrase (leave it empty if the keyring has its key)",
			secret:   true,
			optional: true,
			submit: func(passphrase string) tea.Cmd {
				return m.perform(
					operation{label: "unlocking the vault", do: func(ctx context.Context, a *app.App) result {
						err := a.Setup.UnlockVault(
							ctx,
							func() (string, error) { return passphrase, nil },
							vault.UsualUnlock,
						)
						return resultOf(
							"the vault is unlocked until "+time.Now().Add(vault.UsualUnlock).Format("15:04"),
							err,
						)
					}},
				)
			},
		},
	)
	return nil
}
