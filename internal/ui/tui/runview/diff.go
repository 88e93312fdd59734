package runview

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/app/review"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// A diff is a patch with the review's findings among its rows.
type diff struct {
	*patch
	findings []agent.Finding
	all      []row // a finding's row has its index for a number, and so has a comment's
	comments []review.Placed
	pick     *pick // nil unless the diff has a cursor
}

// newDiff puts each finding under its line. One whose line is not in the patch
// goes under its file's heading, or else at the very top.
func newDiff(p *patch, findings []agent.Finding) *diff {
	d := &diff{patch: p, findings: findings, all: p.rows}
	if len(findings) == 0 {
		return d
	}
	under := map[int][]row{}
	for i, finding := range findings {
		at, exact := p.locate(finding)
		note := row{kind: findingRow, file: -1, number: i, text: run.Describe(finding)}
		if at >= 0 {
			note.file = p.rows[at].file
		}
		if exact {
			note.text = finding.Message
		} else if finding.Line > 0 {
			note.text += " (that line is not in this diff)"
		}
		under[at] = append(under[at], note)
	}
	d.all = append(make([]row, 0, len(p.rows)+len(findings)), under[-1]...)
	for i, r := range p.rows {
		d.all = append(append(d.all, r), under[i]...)
	}
	return d
}

// locate returns the row that a finding goes under, or -1, and whether that is its very line.
func (p *patch) locate(finding agent.Finding) (at int, exact bool) {
	at = -1
	name := path.Clean(finding.Path)
	for i, r := range p.rows {
		switch {
		case r.file < 0 || p.files[r.file].path != name:
		case r.kind == fileRow && !exact:
			at = i
		case (r.kind == added || r.kind == unchanged) && r.number == finding.Line:
			at, exact = i, true
		}
	}
	return at, exact
}

func (d *diff) rows() int { return len(d.all) }

func (d *diff) drawRow(index, width int) []line {
	r, digits := d.all[index], max(3, len(strconv.Itoa(d.highest)))
	margin := line{blank(digits + 1)}
	switch r.kind {
	case fileRow:
		lines := append(line{{text: "━━ ", style: faint}}, d.files[r.file].heading()...).fold(width)
		last := &lines[len(lines)-1]
		*last = append(*last, span{text: " " + strings.Repeat("━", max(0, width-last.width()-1)), style: faint})
		if last.width() > width {
			*last = (*last)[:len(*last)-1]
		}
		return lines
	case hunkRow:
		return paragraph{lead: margin, span: span{text: revealName(r.text), style: cyan}, brief: true}.draw(width)
	case remarkRow:
		return paragraph{
			lead:     margin,
			hang:     margin,
			span:     span{text: reveal(r.text), style: yellow},
			verbatim: true,
		}.draw(width)
	case commentRow:
		return drawComment(d.comments[r.number], digits, width)
	case findingRow:
		finding := d.findings[r.number]
		colour := severityStyles[report.FindingRow(finding).Severity]
		bar := line{{text: strings.Repeat("▶", digits) + " ", style: colour}}
		return paragraph{
			lead: bar,
			hang: bar,
			span: span{text: safetext.Line(finding.Severity + ": " + r.text), style: colour.strong()},
		}.draw(width)
	}
	sign := [...]span{
		unchanged: {text: "  "},
		added:     {text: "+ ", style: green.strong()},
		removed:   {text: "- ", style: red.strong()},
	}[r.kind]
	lines := highlight(r, d.files[r.file].path).fold(max(2, width-digits-3))
	for i := range lines {
		number := strconv.Itoa(r.number)
		if i > 0 || r.continued {
			number = "↪"
		}
		lines[i] = slices.Concat(line{{text: fmt.Sprintf("%*s ", digits, number), style: faint}, sign}, lines[i])
	}
	return lines
}

func (f file) heading() line {
	heading := append(line{{text: revealName(f.path), style: bold}}, counts(f.added, f.removed)...)
	if f.status != "" {
		heading = append(heading, span{text: "  " + revealName(f.status), style: yellow})
	}
	return heading
}

func counts(added, removed int) line {
	return line{{text: fmt.Sprintf("  +%d", added), style: green}, {text: fmt.Sprintf(" -%d", removed), style: red}}
}

// next returns the nearest row of a kind after a row, or before it if step is -1.
func (d *diff) next(kind rowKind, from, step int) (int, bool) {
	for i := from + step; i >= 0 && i < len(d.all); i += step {
		if d.all[i].kind == kind {
			return i, true
		}
	}
	return 0, false
}
