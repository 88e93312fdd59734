package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/landrail/landrail/internal/ui/tui/runview"
)

// settleTime is how long the keys that act are off after their subject changed
// unasked, so that a key meant for one tree cannot accept another.
const settleTime = 500 * time.Millisecond

type model struct {
	*backend
	width, height int

	tab   tab
	lists [tabCount]list
	query historyQuery
	read  reading

	detail   detail
	follower *follower
	scroll   int  // of the detail
	zoomed   bool // the detail has the whole screen
	run      *runview.Model
	help     bool

	prompt  *prompt
	drafts  map[string]string // of prompts that were closed, by title
	notice  notice
	pending []*operation

	// asked means that the person selected a subject, and it is still being read.
	asked bool
	// unsettled identifies the current pause of settleTime, and is 0 if there is none.
	unsettled, settlings int
}

type settled int

func newModel(b *backend) *model {
	return &model{backend: b, query: historyQuery{limit: historyPage}, drafts: map[string]string{}}
}

func (m *model) Init() tea.Cmd { return nil }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	before := m.subject().identity()
	cmds := []tea.Cmd{m.handle(msg), m.showSelected()}
	if m.run != nil {
		m.run.SetSize(m.width, m.bodyHeight())
	}
	after := m.subject().identity()
	switch _, byKey := msg.(tea.KeyPressMsg); {
	case after == before:
	case byKey:
		m.asked = after == ""
	case m.asked:
		m.asked = false
	default:
		cmds = append(cmds, m.settle())
	}
	return m, tea.Batch(cmds...)
}

func (m *model) settle() tea.Cmd {
	m.settlings++
	m.unsettled = m.settlings
	done := settled(m.settlings)
	return tea.Tick(settleTime, func(time.Time) tea.Msg { return done })
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
		if m.prompt != nil {
			m.prompt.resize(m.width, m.height)
		}
	case tea.KeyPressMsg:
		return m.press(msg)
	case tea.PasteMsg:
		if m.prompt != nil {
			return m.paste(msg.Content)
		}
	case moved:
		return m.refresh()
	case snapshot:
		return m.take(msg)
	case detail:
		m.setDetail(msg)
	case activity:
		if msg.from == m.follower {
			m.follower.shown = msg.text
		}
	case *operation:
		return m.finish(msg)
	case settled:
		if int(msg) == m.unsettled {
			m.unsettled = 0
		}
	default:
		if m.run != nil {
			return m.run.Update(msg)
		}
	}
	return nil
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	name := key.String()
	switch {
	case name == "ctrl+c", m.tooSmall() && name == "q" && m.prompt == nil:
		return tea.Quit
	case m.tooSmall():
		return nil
	case m.prompt != nil:
		return m.answer(key)
	case m.help:
		m.help = false
		return nil
	}
	actions := m.actions() // as they were on screen, under the notice
	m.notice = notice{}
	for _, action := range actions {
		switch {
		case action.key != name:
		case m.unsettled != 0:
			m.notice = notice{text: "the screen had just changed, so that key was ignored"}
			return m.settle()
		default:
			return action.do()
		}
	}
	switch name {
	case "?":
		m.help = true
	case "n":
		return m.start(false)
	case "A":
		return m.start(true)
	case "L":
		return m.landAccepted()
	case "w":
		return m.openPage()
	case "u":
		return m.unlock()
	case "q", "esc":
		return m.back(name == "q")
	default:
		if m.run != nil {
			return m.run.Update(key)
		}
		return m.navigate(name)
	}
	return nil
}

func (m *model) back(mayQuit bool) tea.Cmd {
	switch {
	case m.run != nil:
		m.run = nil
	case m.zoomed:
		m.zoomed, m.scroll = false, 0
	case mayQuit:
		return tea.Quit
	case m.tab == historyTab && m.query.search != "":
		return m.search("")
	}
	return nil
}

func (m *model) navigate(key string) tea.Cmd {
	l := &m.lists[m.tab]
	switch key {
	case "tab", "right":
		m.switchTab((m.tab + 1) % tabCount)
	case "shift+tab", "left":
		m.switchTab((m.tab + tabCount - 1) % tabCount)
	case "1", "2", "3":
		m.switchTab(tab(key[0] - '1'))
	case "j", "down":
		return m.move(1)
	case "k", "up":
		return m.move(-1)
	case "g", "home":
		return m.move(-len(l.rows) - m.scroll)
	case "G", "end":
		return m.move(len(l.rows) + len(m.detailLines()))
	case "space", "pgdown":
		m.scrollBy(max(m.layout().detailHeight-1, 1))
	case "pgup":
		m.scrollBy(1 - m.layout().detailHeight)
	case "enter":
		if r := l.selected(); r.isRun() || m.zoomed && r.run != "" {
			return m.openRun(r.run)
		} else if r.id != "" {
			m.zoomed, m.scroll = true, 0
		}
	case "d":
		if r := l.selected(); r.isRun() {
			return tea.Batch(m.openRun(r.run), m.run.Update(tea.KeyPressMsg{Code: 'd', Text: "d"}))
		}
	case "/":
		m.switchTab(historyTab)
		m.ask(&prompt{title: "Search the history", initial: m.query.search, typed: m.search, optional: true})
	case "Z":
		m.switchTab(historyTab)
		m.query.archived, m.query.limit = !m.query.archived, historyPage
		return m.refresh()
	}
	return nil
}

func (m *model) switchTab(t tab) { m.tab, m.zoomed = t, false }

func (m *model) move(by int) tea.Cmd {
	if m.zoomed {
		m.scrollBy(by)
		return nil
	}
	l := &m.lists[m.tab]
	l.move(by)
	if m.tab == historyTab && len(l.rows) >= m.query.limit && l.cursor == len(l.rows)-1 {
		m.query.limit += historyPage
		return m.refresh()
	}
	return nil
}

func (m *model) scrollBy(lines int) {
	m.scroll = max(0, min(m.scroll+lines, len(m.detailLines())-m.layout().detailHeight))
}

// moreBelow reports whether a detail is on screen without its end.
func (m *model) moreBelow() bool {
	return m.run == nil && m.scroll+m.layout().detailHeight < len(m.detailLines())
}

func (m *model) search(words string) tea.Cmd {
	m.query.search, m.query.limit = words, historyPage
	m.lists[historyTab].cursor = 0
	return m.refresh()
}

func (m *model) openRun(id string) tea.Cmd {
	m.run, m.zoomed = runview.New(m.ctx, m.open, id, m.Colour), false
	m.run.SetSize(m.width, m.bodyHeight())
	return m.run.Refresh()
}
