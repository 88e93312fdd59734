package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/base/safetext"
)

const (
	// sideBySide is the width from which the detail is beside the list, and not below it.
	sideBySide = 150
	// Below this size a decision's details would not be readable.
	leastWidth, leastHeight = 40, 12
)

const helpText = `Anywhere   n new task    A ask    L land all accepted    u unlock    q back, quit
Lists      tab or 1 2 3 turn to a list    j k g G move    enter open    d diff
           space pgup scroll the detail    / search    Z the archive

Candidate  a accept the tree on screen and land it    b the same, on a branch
           p accept it, push it on a new branch and open a pull request
           e edit its commit message    M have its conflicts resolved
           r revise with a note    t ask for tests    x reject    > next rival
Decision   a allow or approve    x deny, drop or abort    r retry or answer
           s switch agents or stack    e edit the plan    D done    F failed
At work    t steer    s stop    m message its agents    i see its question
Stopped    c resume
History    N rename    p pin    z archive

In a run   tab or 1 to 6 turn to a page; its own keys are on the page
           C comment on lines of the diff    S send the comments    w open in a browser
Marks      ! a flag on the candidate    * pinned

The last lines always show the keys that apply. Leaving stops no work.`

type layout struct{ listWidth, listHeight, detailWidth, detailHeight int }

func (m *model) tooSmall() bool { return m.width < leastWidth || m.height < leastHeight }

// keyLines is the room that the keys always have, so that the detail does not depend on them.
func (m *model) keyLines() int {
	if m.width >= sideBySide {
		return 1
	}
	return 2
}

func (m *model) bodyHeight() int {
	above, _ := m.aboveKeys()
	return max(m.height-1-len(above)-m.keyLines(), 1)
}

func (m *model) layout() layout {
	height := m.bodyHeight()
	switch {
	case m.zoomed:
		return layout{listWidth: 0, listHeight: 0, detailWidth: m.width, detailHeight: height - 1}
	case m.width >= sideBySide:
		return layout{
			listWidth:    m.width * 9 / 20,
			listHeight:   height - 1,
			detailWidth:  m.width - m.width*9/20 - 1,
			detailHeight: height - 1,
		}
	}
	rows := max(1, min(len(m.lists[m.tab].rows), height*2/5))
	return layout{listWidth: m.width, listHeight: rows, detailWidth: m.width, detailHeight: max(height-rows-2, 0)}
}

func (m *model) View() tea.View {
	view := tea.View{AltScreen: true}
	if m.tooSmall() {
		view.Content = strings.Join(
			wrap(fmt.Sprintf("landrail needs %dx%d; q quits", leastWidth, leastHeight), m.width),
			"\n",
		)
		return view
	}
	lines := append([]string{m.header()}, fitHeight(m.body(), m.bodyHeight())...)
	above, editorAt := m.aboveKeys()
	if p := m.prompt; p != nil && !p.yesNo && !p.secret && !p.sending {
		view.Cursor = p.editor.Cursor()
		if view.Cursor != nil {
			view.Cursor.Y += len(lines) + editorAt
		}
	}
	lines = slices.Concat(lines, above, m.keys())
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, m.width, "")
	}
	view.Content = strings.Join(lines[max(0, len(lines)-m.height):], "\n")
	return view
}

func (m *model) header() string {
	names := [tabCount]string{"Inbox", "Running", "History"}
	if m.query.archived {
		names[historyTab] = "Archive"
	}
	if m.query.search != "" {
		names[historyTab] += " /" + ansi.Truncate(safetext.Line(m.query.search), 16, "…")
	}
	parts := []string{"", bold("landrail") + " "}
	for t, name := range names {
		if n := len(m.lists[t].rows); tab(t) != historyTab && n > 0 {
			name += fmt.Sprintf(" (%d)", n)
		}
		if tab(t) == m.tab && m.run == nil {
			parts = append(parts, bold(paint(ansi.Cyan, "["+name+"]")))
		} else {
			parts = append(parts, " "+name+" ")
		}
	}
	if len(m.pending) > 0 {
		parts = append(parts, " "+paint(ansi.Yellow, safetext.Line(m.pending[0].label)+"…"))
	}
	return strings.Join(parts, " ")
}

func (m *model) body() []string {
	rule := faint(strings.Repeat("─", m.width))
	switch {
	case m.help:
		return append([]string{rule}, strings.Split(" "+strings.ReplaceAll(helpText, "\n", "\n "), "\n")...)
	case m.run != nil:
		return strings.Split(m.run.View(), "\n")
	case len(m.lists[m.tab].rows) == 0:
		lines := []string{rule, ""}
		for _, line := range wrap(m.emptyText(), m.width-2) {
			lines = append(lines, " "+line)
		}
		return lines
	}
	l, all := m.layout(), m.detailLines()
	detail := fitHeight(all[max(0, min(m.scroll, len(all)-l.detailHeight)):], l.detailHeight)
	if len(all) > 0 && len(detail) > 1 {
		detail[0] = all[0] // the heading, with the tree's id, never scrolls away
	}
	rows := fitHeight(m.lists[m.tab].lines(l.listWidth, l.listHeight), l.listHeight)
	switch {
	case m.zoomed:
		return append([]string{rule}, detail...)
	case m.width < sideBySide:
		return slices.Concat([]string{rule}, rows, []string{rule}, detail)
	}
	lines := []string{faint(strings.Repeat("─", l.listWidth) + "┬" + strings.Repeat("─", l.detailWidth))}
	for i := range rows {
		lines = append(lines, fit(rows[i], l.listWidth)+faint("│")+detail[i])
	}
	return lines
}

func (m *model) emptyText() string {
	switch err := m.read.failures[m.tab]; {
	case !m.read.once:
		return ""
	case err != nil:
		return result{err: err}.notice().text
	case m.tab == inboxTab:
		return "Nothing waits for you. n starts a task, and A asks a question."
	case m.tab == runningTab:
		return "Nothing is running."
	case m.query.search != "":
		return "No run matches."
	case m.query.archived:
		return "Nothing is archived. Z goes back to the history."
	}
	return "There is no run yet."
}

// aboveKeys is the rule under the body, the notice and the prompt. The first line is the rule.
func (m *model) aboveKeys() (lines []string, editorAt int) {
	lines = []string{faint(strings.Repeat("─", m.width))}
	if m.notice.text != "" {
		for _, line := range clip(wrap(m.notice.text, m.width-2), m.height/3) {
			if m.notice.bad {
				line = paint(ansi.Red, line)
			}
			lines = append(lines, " "+line)
		}
	}
	if m.prompt == nil {
		return lines, 0
	}
	asked, editorAt := m.prompt.lines(m.width, m.height)
	return append(lines, asked...), len(lines) + editorAt
}

// keys draws the subject's keys, and then the general ones.
func (m *model) keys() []string {
	var own, general []action
	hint := func(key, label string) { general = append(general, action{key: key, label: label}) }
	switch {
	case m.prompt != nil:
		own = m.prompt.keys()
	case m.help:
		hint("any key", "back")
	default:
		if m.unsettled == 0 {
			own = m.actions()
		}
		r := m.lists[m.tab].selected()
		if m.run == nil && r.id != "" {
			if m.moreBelow() {
				hint("space", "more")
			}
			if !m.zoomed {
				hint("enter", "open")
			} else if r.run != "" {
				hint("enter", "its run")
			}
		}
		hint("n", "new")
		hint("A", "ask")
		if m.run == nil && !m.zoomed {
			hint("tab", "lists")
			hint("/", "search")
			hint("?", "keys")
			hint("q", "quit")
		} else {
			hint("?", "keys")
			hint("q", "back")
		}
	}
	if m.keyLines() == 1 {
		return []string{sharedLine(own, general, m.width)}
	}
	first := len(own)
	for first > 1 && ansi.StringWidth(keyLine(own[:first])) > m.width {
		first--
	}
	return []string{keyLine(own[:first]), sharedLine(own[first:], general, m.width)}
}

// sharedLine makes room by leaving out whole keys, the last first, but never the two that lead to help and out.
func sharedLine(own, general []action, width int) string {
	keys, kept := slices.Concat(own, general), min(len(general), 2)
	for len(keys) > kept && ansi.StringWidth(keyLine(keys)) > width {
		keys = slices.Delete(keys, len(keys)-kept-1, len(keys)-kept)
	}
	return keyLine(keys)
}

func keyLine(actions []action) string {
	var parts []string
	for _, a := range actions {
		parts = append(parts, bold(paint(ansi.Cyan, a.key))+" "+safetext.Line(a.label))
	}
	return " " + strings.Join(parts, "  ")
}

// fitHeight cuts or pads lines to a height.
func fitHeight(lines []string, height int) []string {
	out := make([]string, max(height, 0))
	copy(out, lines)
	return out
}

// clip leaves out the middle of too many lines: the last often says what to do.
func clip(lines []string, height int) []string {
	height = max(height, 3)
	if len(lines) <= height {
		return lines
	}
	return slices.Concat(lines[:height-2], []string{"…"}, lines[len(lines)-1:])
}
