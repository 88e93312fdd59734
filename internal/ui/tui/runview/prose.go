package runview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
)

// labelWidth is the column at which a labelled paragraph's text starts.
const labelWidth = report.LabelWidth + 1

// A paragraph is text that is wrapped when it is drawn.
type paragraph struct {
	lead, hang line // before its first line, and before the others
	span
	opening  span // the start of the text, if that has a style of its own
	verbatim bool // it breaks at the edge, and not between words
	brief    bool // it is cut to one line
}

func (p paragraph) draw(width int) []line {
	if p.brief {
		return []line{slices.Concat(p.lead, p.styled(p.text, true)).cut(width)}
	}
	room, text := max(2, width-p.lead.width()), p.text
	if !p.verbatim {
		text = ansi.Wrap(strings.ReplaceAll(text, "\t", blank(tabStop).text), room, "")
	}
	var lines []line
	lead := p.lead
	for part := range strings.SplitSeq(text, "\n") {
		for _, folded := range p.styled(part, lines == nil).fold(room) {
			lines, lead = append(lines, slices.Concat(lead, folded)), p.hang
		}
	}
	return lines
}

func (p paragraph) styled(part string, first bool) line {
	if rest, opens := strings.CutPrefix(part, p.opening.text); opens && first {
		return line{p.opening, {text: rest, style: p.style}}
	}
	return line{{text: part, style: p.style}}
}

// Prose is the content of every page but the diff. Its methods neutralise the text that they are given.
type prose []paragraph

func (p prose) rows() int                  { return len(p) }
func (p prose) draw(row, width int) []line { return p[row].draw(width) }

// add appends one paragraph, whose later lines are indented past lead.
func (p *prose) add(lead line, s style, text string) {
	*p = append(
		*p,
		paragraph{lead: lead, hang: line{blank(lead.width())}, span: span{text: safetext.Line(text), style: s}},
	)
}

// shorten cuts the last paragraph to one line.
func (p prose) shorten() { p[len(p)-1].brief = true }

func (p *prose) gap() {
	if len(*p) > 0 {
		*p = append(*p, paragraph{})
	}
}

// output appends what a program printed.
func (p *prose) output(text string) { p.quote(0, text, true) }

// quote appends someone else's lines, marked so that none can pass for ours.
func (p *prose) quote(indent int, text string, verbatim bool) {
	bar := line{blank(indent), {text: "│ ", style: faint}}
	for text := range strings.Lines(strings.Trim(safetext.Text(text), "\n")) {
		*p = append(
			*p,
			paragraph{lead: bar, hang: bar, span: span{text: strings.TrimRight(text, "\n")}, verbatim: verbatim},
		)
	}
}

// label starts a paragraph with a name, which may be "", and any marks.
func label(name string, marks ...span) line {
	return append(line{{text: fmt.Sprintf("%-*s", labelWidth, name), style: faint}}, marks...)
}

func remark(text string) (p prose) {
	p.add(nil, faint, text)
	return p
}

// A sheet is a content that was laid out for one width.
type sheet []line

func (s sheet) rows() int              { return len(s) }
func (s sheet) draw(row, _ int) []line { return s[row : row+1] }

func sideBySide(first, second prose, width int) sheet {
	const gap = 4
	leftWidth := (width - gap) * 11 / 20
	left, right := first.lines(leftWidth), second.lines(width-gap-leftWidth)
	lines := make([]line, max(len(left), len(right)))
	copy(lines, left)
	for i, beside := range right {
		lines[i] = slices.Concat(lines[i].pad(leftWidth), line{blank(gap)}, beside)
	}
	return lines
}

func (p prose) lines(width int) (lines []line) {
	for _, paragraph := range p {
		lines = append(lines, paragraph.draw(width)...)
	}
	return lines
}
