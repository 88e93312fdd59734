package runview

import (
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
)

// timeline lists the moments, in full or on one line each.
func timeline(moments []report.Moment, full bool) (p prose) {
	const widestWho = 24
	who := func(m report.Moment) string { return safetext.Line(m.Agent + " " + m.Model) }
	var whatWidth, whoWidth int
	for _, m := range moments {
		whatWidth = max(whatWidth, ansi.StringWidth(m.Name()))
		whoWidth = min(widestWho, max(whoWidth, ansi.StringWidth(who(m))))
	}
	day := ""
	for _, m := range moments {
		at := m.At.Local()
		if date := at.Format("Monday 2 January 2006"); date != day {
			day = date
			p.add(nil, faint, day)
		}
		mark, took := span{text: m.Mark() + " ", style: severityStyles[m.Severity()]}, ""
		if m.Seconds > 0 {
			took = report.Seconds(m.Seconds)
		}
		lead := line{{text: at.Format(time.TimeOnly) + " ", style: faint}, mark}
		lead = append(lead, line{{text: safetext.Line(m.Name())}}.pad(whatWidth+1)...)
		lead = append(lead, line{{text: who(m)}}.cut(whoWidth).pad(whoWidth+1)...)
		lead = append(lead, line{{text: took, style: faint}}.pad(7)...)
		p.add(lead, style{}, m.Detail)
		if !full {
			p.shorten()
		}
	}
	return p
}

func planPage(plan *report.Plan) (p prose) {
	if plan == nil {
		return remark("This run has no plan.")
	}
	p.labelledRows(report.PlanRows(plan))
	return p
}

// checksPage shows each check's output, with the failed checks first.
func checksPage(outputs []report.CheckOutput) (p prose) {
	if len(outputs) == 0 {
		return remark("This run has no check.")
	}
	for severity := report.Bad; severity >= report.Neutral; severity-- {
		for _, output := range outputs {
			if its, _ := output.Verdict(); its != severity {
				continue
			}
			p.gap()
			output.Output = "" // the whole output follows, so the excerpt is left out
			rows := output.Rows()
			p.row(nil, rows[0])
			p.labelledRows(rows[1:])
			switch {
			case strings.TrimSpace(output.Text) == "":
				p.add(line{blank(2)}, faint, "no output")
			case output.OnBase:
				p.add(line{blank(2)}, faint, "before any change:")
			}
			p.output(output.Text)
		}
	}
	return p
}

func activityPage(log string, cut bool, id string) (p prose) {
	if log == "" {
		return remark("Nothing has been logged yet.")
	}
	if cut {
		p = remark("This is only the end; `landrail logs " + id + "` has all of it.")
	}
	p.output(log)
	return p
}
