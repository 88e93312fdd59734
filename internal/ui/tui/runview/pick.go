package runview

import (
	"slices"

	"github.com/landrail/landrail/internal/app/review"
)

// pickKeys are shown while the person chooses what to comment on.
const pickKeys = "↑↓ line  [ ] file  space range"

// A pick is the rows of the diff that the person has chosen. from is cursor unless they are marking a range.
type pick struct {
	from, cursor int
	ranging      bool
}

func (p *pick) has(row int) bool {
	return p != nil && row >= min(p.from, p.cursor) && row <= max(p.from, p.cursor)
}

// MayPick reports whether a diff is on screen that takes comments.
func (m *Model) MayPick() bool {
	return m.tab == diffTab && m.diff != nil && m.diff.rows() > 0 &&
		review.TakesComments(m.run.report.Kind, m.run.report.State)
}

// Picking reports whether the diff has a cursor. The keys that scroll then move it.
func (m *Model) Picking() bool { return m.tab == diffTab && m.diff != nil && m.diff.pick != nil }

// StartPicking puts the cursor on the first changed line on screen.
func (m *Model) StartPicking() {
	page := &m.pages[diffTab]
	at := min(page.top.row, m.diff.rows()-1)
	onScreen := m.diff.all[at:min(at+page.height, m.diff.rows())]
	at += max(0, slices.IndexFunc(onScreen, func(r row) bool { return r.kind == added || r.kind == removed }))
	m.diff.pick = &pick{}
	m.moveCursor(at)
}

// StopPicking takes the cursor away.
func (m *Model) StopPicking() {
	if m.diff != nil {
		m.diff.pick = nil
	}
}

func (m *Model) pressInPick(key string) {
	p, height := m.diff.pick, m.pages[diffTab].height
	steps := map[string]int{
		"down": 1, "j": 1, "up": -1, "k": -1, "pgdown": height, "pgup": -height,
		"end": m.diff.rows(), "G": m.diff.rows(), "home": -m.diff.rows(), "g": -m.diff.rows(),
	}
	if step, moves := steps[key]; moves {
		m.moveCursor(p.cursor + step)
	} else if step, jumps := map[string]int{"]": 1, "[": -1}[key]; jumps {
		if row, found := m.diff.next(fileRow, p.cursor, step); found {
			m.moveCursor(row)
		}
	} else if key == "space" {
		p.ranging, p.from = !p.ranging, p.cursor
	}
}

// moveCursor goes to a row, and scrolls just far enough to show it.
func (m *Model) moveCursor(to int) {
	p, page := m.diff.pick, &m.pages[diffTab]
	if p.cursor = max(0, min(to, m.diff.rows()-1)); !p.ranging {
		p.from = p.cursor
	}
	if top := page.move(position{row: p.cursor + 1}, -page.height); page.top.before(top) {
		page.top = top
	}
	if at := (position{row: p.cursor}); at.before(page.top) {
		page.top = at
	}
}

// PickedDraft returns the draft under the cursor, or nil.
func (m *Model) PickedDraft() *review.Placed {
	r := m.diff.all[m.diff.pick.cursor]
	if m.diff.pick.ranging || r.kind != commentRow || m.diff.comments[r.number].Sent != nil {
		return nil
	}
	return &m.diff.comments[r.number]
}

// Picked returns a new draft's place. Rows that are no lines stand for their file. A range is on the new
// side unless it has only removed lines there. It reports false for a range of several files.
func (m *Model) Picked() (review.Edit, bool) {
	p, trees := m.diff.pick, m.trees()
	rows := m.diff.all[min(p.from, p.cursor) : max(p.from, p.cursor)+1]
	edit := review.Edit{Place: review.Place{Kind: review.OnChange}, Trees: review.Trees{From: trees.from, To: trees.to}}
	if file := rows[0].file; file != rows[len(rows)-1].file {
		return edit, false
	} else if file < 0 {
		return edit, true
	}
	edit.Place = review.Place{Kind: review.OnFile, Path: m.diff.files[rows[0].file].path}
	side := review.New
	has := func(kind rowKind) bool { return slices.ContainsFunc(rows, func(r row) bool { return r.kind == kind }) }
	if has(removed) && !has(added) {
		side = review.Old
	}
	for _, r := range rows {
		if number := r.on(side); number > 0 {
			if edit.Place.Start == 0 {
				edit.Place.Kind, edit.Place.Side, edit.Place.Start = review.OnLines, side, number
			}
			edit.Place.End = number
		}
	}
	return edit, true
}

// draw marks the picked rows in a column of their own, so that the cursor shows without colours too.
func (d *diff) draw(index, width int) []line {
	if d.pick == nil {
		return d.drawRow(index, width)
	}
	mark := blank(1)
	if d.pick.has(index) {
		mark = span{text: ">", style: style{bold: true, reverse: true}}
	}
	lines := d.drawRow(index, max(1, width-1))
	for i := range lines {
		lines[i] = append(line{mark}, lines[i]...)
	}
	return lines
}
