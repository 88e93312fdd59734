package tui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/testenv"
)

func candidate(tree string) detail {
	return detail{id: "1", report: &report.Report{
		ID: "1", Kind: run.KindChange, State: run.StatusReady, Goal: strings.Repeat("長い goal ", 40),
		Base: report.Base{Branch: "main"}, Candidate: &report.Tree{Tree: strings.Repeat(tree, 40)},
		Flags: []run.RiskFlag{{Code: "no_checks", Message: "none\x1b[2J ran"}},
	}}
}

// showing returns a model with one candidate on screen. Its commands are never run.
func showing(t *testing.T, width, height int) *model {
	shared, err := state.New(testenv.Env(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { shared.Close() })
	m := newModel(&backend{ctx: t.Context(), Options: Options{State: shared, Dir: t.TempDir()}})
	m.Update(tea.WindowSizeMsg{Width: width, Height: height})
	var s snapshot
	s.rows[inboxTab] = itemRows([]inbox.Item{{ID: "1", Run: "1", Kind: inbox.Candidate, Title: strings.Repeat("長い", 90), Repository: "/日本"}})
	m.Update(s)
	m.Update(candidate("a"))
	m.Update(settled(m.unsettled))
	return m
}

func press(m *model, key rune) { m.Update(tea.KeyPressMsg{Code: key, Text: string(key)}) }

func TestKeyJustAfterAChangeDoesNothing(t *testing.T) {
	m := showing(t, 80, 24)
	m.Update(candidate("b"))
	first := settled(m.unsettled)
	press(m, 'a')
	m.Update(first) // a key that is held down never gets through
	if press(m, 'a'); m.prompt != nil {
		t.Fatalf("the key was taken: %s", m.prompt.title)
	}
	m.Update(settled(m.unsettled))
	if press(m, 'a'); m.prompt == nil || m.prompt.title != "Accept and land tree bbbbbbbbbbbb of #1?" {
		t.Fatalf("the screen is:\n%s", m.View().Content)
	}
}

func TestEveryKeyOfAFailedRunIsShown(t *testing.T) {
	for _, width := range []int{80, 150} {
		m, failed := showing(t, width, 24), candidate("a")
		failed.report.State, failed.report.Waivable = run.StatusFailed, true
		failed.report.Race = &report.Race{Rank: 1, Rivals: []report.Rival{{ID: "1"}, {ID: "2"}}}
		var s snapshot
		s.rows[historyTab] = runRows([]journal.Summary{{ID: "1", Status: string(run.StatusFailed)}})
		press(m, '3')
		m.Update(s)
		m.Update(failed)
		m.Update(settled(m.unsettled))
		shown := ansi.Strip(m.View().Content)
		for _, key := range []string{"a waive and land", "c resume", "x reject", "> rival #2", "N rename", "p pin", "z archive", "? keys", "q quit"} {
			if !strings.Contains(shown, key) {
				t.Errorf("at %d columns there is no %q in:\n%s", width, key, shown)
			}
		}
	}
}

func TestFrameFitsEverySize(t *testing.T) {
	for _, width := range []int{2, 39, 40, 41, 80, 149, 150, 200} {
		for _, height := range []int{12, 13, 24, 50} {
			for _, key := range "jarx?" {
				m := showing(t, width, height)
				m.notice = notice{text: strings.Repeat("a long error\n", 30)}
				if key != 'j' {
					press(m, key)
				}
				lines := strings.Split(m.View().Content, "\n")
				if !m.tooSmall() && len(lines) != height {
					t.Errorf("%dx%d after %c has %d lines", width, height, key, len(lines))
				}
				for _, line := range lines {
					if ansi.StringWidth(line) > width || strings.Contains(line, "\x1b[2J") {
						t.Errorf("%dx%d after %c has the line %q", width, height, key, line)
					}
				}
			}
		}
	}
}
