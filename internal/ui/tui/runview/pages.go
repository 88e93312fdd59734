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
		whatWidth = max(whatWidth, ansi.StringWidth(m.What))
		whoWidth = min(widestWho, max(whoWidth, ansi.StringWidth(who(m))))
	}
	day := ""
	for _, m := range moments {
		at := m.At.Local()
		if date := at.Format("Monday 2 January 2006"); date != day {
			day = date
			p.add(nil, faint, day)
		}
		mark, took := span{text: "✓ ", style: green}, ""
		switch {
		case m.Detail == "not finished":
			mark = span{text: "… ", style: cyan}
		case !m.OK:
			mark = span{text: "✗ ", style: red}
		}
		if m.Seconds > 0 {
			took = report.ShortDuration(time.Duration(m.Seconds * float64(time.Second)))
		}
		lead := line{{text: at.Format(time.TimeOnly) + " ", style: faint}, mark}
		lead = append(lead, line{{text: safetext.Line(m.What)}}.pad(whatWidth+1)...)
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
	p.plan(plan)
	return p
}

func (p *prose) plan(plan *report.Plan) {
	by := plan.Agent
	if plan.Edited {
		by += " and you"
	}
	p.field("plan", "by "+by+":")
	p.quote(labelWidth, plan.String())
	p.review("advice", plan.Advice)
}

// checksPage has each check's output, those that stand in the way first.
func checksPage(outputs []report.CheckOutput) (p prose) {
	if len(outputs) == 0 {
		return remark("This run has no check.")
	}
	for standing := report.Bad; standing >= report.Neutral; standing-- {
		for _, output := range outputs {
			if its, _ := output.Standing(); its != standing {
				continue
			}
			p.gap()
			p.check(nil, output.Check)
			p.attachments(output.Check)
			switch {
			case strings.TrimSpace(output.Text) == "":
				p.add(line{blank(2)}, faint, "no output")
			case output.OnBase:
				p.add(line{blank(2)}, faint, "on the base:")
			}
			p.output(0, output.Text)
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
	p.output(0, log)
	return p
}
