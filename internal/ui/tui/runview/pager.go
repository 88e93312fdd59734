package runview

// A content is a list of rows, each of which draws as one line or more.
type content interface {
	rows() int
	draw(row, width int) []line
}

// A position is a line of a row.
type position struct{ row, line int }

func (p position) before(q position) bool { return p.row < q.row || p.row == q.row && p.line < q.line }

// A pager scrolls through a content. It draws only the rows in or next to the
// window, so no key or frame costs more for a longer content.
type pager struct {
	content       content
	width, height int
	top           position
}

// show replaces the content, and keeps the position if there still is one.
func (p *pager) show(c content) {
	p.content = c
	if p.top.row >= c.rows() {
		p.top = p.end()
	}
	p.settle()
}

func (p *pager) resize(width, height int) {
	p.width, p.height = width, height
	p.settle()
}

// settle keeps the top within its row, which may have come to take fewer lines.
func (p *pager) settle() {
	if p.top.line > 0 && p.top.line >= p.size(p.top.row) {
		p.top = p.move(position{row: p.top.row + 1, line: 0}, -p.height)
	}
}

func (p *pager) rows() int {
	if p.content == nil {
		return 0
	}
	return p.content.rows()
}

func (p *pager) size(row int) int { return len(p.content.draw(row, p.width)) }

// move goes some lines down from a position, or up if they are negative.
func (p *pager) move(from position, lines int) position {
	to := position{row: from.row, line: from.line + lines}
	for to.line < 0 && to.row > 0 {
		to.row--
		to.line += p.size(to.row)
	}
	for to.line > 0 && to.row < p.rows() {
		size := p.size(to.row)
		if to.line < size {
			break
		}
		to = position{row: to.row + 1, line: to.line - size}
	}
	to.line = max(0, to.line)
	return to
}

// end is the top at which the last line is at the bottom.
func (p *pager) end() position { return p.move(position{row: p.rows(), line: 0}, -p.height) }

func (p *pager) atEnd() bool { return !p.top.before(p.end()) }

func (p *pager) scroll(lines int) {
	if lines > 0 && p.atEnd() { // a jump may have gone further
		return
	}
	p.top = p.move(p.top, lines)
	if lines > 0 && p.atEnd() {
		p.top = p.end()
	}
}

func (p *pager) window() []line {
	var lines []line
	for row := p.top.row; row < p.rows() && len(lines) < p.top.line+p.height; row++ {
		lines = append(lines, p.content.draw(row, p.width)...)
	}
	lines = lines[min(p.top.line, len(lines)):]
	return lines[:min(p.height, len(lines))]
}
