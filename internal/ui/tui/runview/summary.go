package runview

import (
	"fmt"

	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
)

const (
	// twoColumns is the width from which the files and the timeline stand beside the summary.
	twoColumns = 150
	// outputLines is how much of the end of a failed check's output the summary shows.
	outputLines = 5
)

// summaryPage draws the problems and the warnings first, so that no long text can push them off the screen.
func summaryPage(current snapshot, summary report.Summary, width int) content {
	r := current.report
	var p prose
	for _, problem := range summary.Problems {
		p.row(nil, problem)
		p.shorten()
	}
	p.labelledRows(summary.Only(report.TopicWarnings))
	if r.State.AtWork() && r.Waits == nil {
		p.add(line{{text: "… ", style: cyan}}, style{}, "still running; press 6 to see its activity")
	}
	if current.look != nil {
		p.add(label("changed"), cyan, current.look.Describe(r)+"; v shows only that")
	}
	p.gap()

	// The goal can be long, and the heading has its first line, so it goes last.
	apart := []report.Topic{report.TopicWarnings, report.TopicGoal, report.TopicNext}
	if width >= twoColumns {
		apart = append(apart, report.TopicFiles)
	}
	p.labelledRows(summary.Except(apart...))
	p.labelledRows(summary.Only(report.TopicGoal))
	if r.Code != "" { // otherwise the keys offer what comes next
		p.labelledRows(summary.Only(report.TopicNext))
	}
	if width < twoColumns {
		return p
	}
	var beside prose
	beside.labelledRows(summary.Only(report.TopicFiles))
	beside.gap()
	return sideBySide(p, append(beside, timeline(current.timeline, false)...), width)
}

// labelledRows appends rows of a summary, with their labels in a column.
func (p *prose) labelledRows(rows []report.Row) {
	for _, row := range rows {
		p.row(label(row.Label), row)
	}
}

// row appends one row of a summary after the margin.
func (p *prose) row(margin line, row report.Row) {
	indent := margin.width()
	switch lead := safetext.Line(row.Lead); {
	case row.Lead == "":
		p.add(margin, style{}, row.Text)
	case len([]rune(lead)) <= 1: // later lines hang past a mark
		mark := span{text: fmt.Sprintf("%1s ", lead), style: severityStyles[row.Severity]}
		p.add(append(margin, mark), style{}, row.Text)
	default:
		p.add(margin, style{}, lead+" "+row.Text)
		(*p)[len(*p)-1].opening = span{text: lead, style: severityStyles[row.Severity].strong()}
	}
	p.quote(indent, row.Quote, row.Verbatim)
}

var severityStyles = [...]style{report.Neutral: cyan, report.Good: green, report.Warning: yellow, report.Bad: red}
