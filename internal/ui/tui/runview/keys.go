package runview

import tea "charm.land/bubbletea/v2"

// findingContext is how many lines a jump leaves above a finding.
const findingContext = 5

func (m *Model) press(key string) tea.Cmd {
	page := &m.pages[m.tab]
	m.notice = ""
	if m.Picking() {
		m.pressInPick(key)
		return nil
	}
	switch key {
	case "tab", "right":
		return m.switchTab((m.tab + 1) % tabs)
	case "shift+tab", "left":
		return m.switchTab((m.tab + tabs - 1) % tabs)
	case "1", "2", "3", "4", "5", "6":
		return m.switchTab(tab(key[0] - '1'))
	case "d":
		return m.switchTab(diffTab)
	case "v":
		return m.toggleSince()
	case "]", "[", "}", "{":
		if m.tab != diffTab && (key == "]" || key == "[") {
			return m.switchTab(diffTab)
		}
		m.jump(key)
		return m.switchTab(diffTab)
	case "down", "j":
		page.scroll(1)
	case "up", "k":
		page.scroll(-1)
	case "pgdown", "space":
		page.scroll(max(1, page.height-1))
	case "pgup":
		page.scroll(-max(1, page.height-1))
	case "home", "g":
		page.top = position{}
	case "end", "G":
		page.top = page.end()
	}
	return nil
}

func (m *Model) switchTab(to tab) tea.Cmd {
	m.tab = to
	return m.readPage()
}

func (m *Model) toggleSince() tea.Cmd {
	if m.run.look == nil {
		m.notice = "you have looked at no earlier candidate of this run"
		return nil
	}
	m.since = !m.since || m.tab != diffTab
	m.dropStalePatch()
	return m.switchTab(diffTab)
}

// jump goes to the next or the previous file or finding, as soon as the patch is there.
func (m *Model) jump(key string) {
	if m.diff == nil {
		m.pendingJump = key
		return
	}
	page := &m.pages[diffTab]
	kind := fileRow
	what := "file"
	step := 1
	from := page.top.row
	if key == "[" || key == "{" {
		step = -1
	}
	if key == "}" || key == "{" {
		kind, what = findingRow, "finding"
		if m.jumped.top == page.top {
			from = m.jumped.row
		}
	}
	row, found := m.diff.next(kind, from, step)
	if !found {
		m.notice = "no further " + what + " that way"
		return
	}
	page.top = (position{row: row})
	if kind == findingRow {
		page.top = page.move(page.top, -min(findingContext, page.height/2))
		m.jumped = jumpTarget{top: page.top, row: row}
	}
}

// A jumpTarget is the finding that a jump went to, which lies below the top that it chose.
type jumpTarget struct {
	top position
	row int
}
