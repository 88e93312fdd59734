package tui

import (
	"cmp"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run/mail"
)

// outputLines is how much of the end of a failed check's output the detail shows. The run's own view has the rest.
const outputLines = 3

// A detail is what was read about the selected row.
type detail struct {
	id     string
	report *report.Report
	mail   []mail.Message
	err    error

	reading, stale bool
}

// showSelected keeps the detail, and the log that is followed, on the selected row.
func (m *model) showSelected() tea.Cmd {
	r := m.lists[m.tab].selected()
	if r.id != m.detail.id {
		m.detail = detail{id: r.id, stale: true, reading: m.detail.reading}
		m.scroll, m.zoomed = 0, false
	}
	if report := m.detail.report; report != nil && report.State.AtWork() && m.run == nil {
		m.follow(r.id)
	} else {
		m.follow("")
	}
	isMail := r.item != nil && r.item.Kind == inbox.Mail
	if !m.detail.stale || m.detail.reading || !r.isRun() && !isMail {
		return nil
	}
	m.detail.stale, m.detail.reading = false, true
	return func() tea.Msg {
		d := detail{id: r.id}
		d.err = m.with(m.Dir, func(a *app.App) (err error) {
			if isMail {
				d.mail, err = a.Runs.Mail(m.ctx, r.run)
			} else {
				d.report, err = a.History.Status(m.ctx, r.run)
			}
			return err
		})
		return d
	}
}

func (m *model) setDetail(d detail) {
	m.detail.reading = false
	if d.id == m.detail.id {
		d.stale = m.detail.stale
		m.detail = d
	}
}

func (m *model) detailLines() []string {
	l := m.layout()
	r, s := m.lists[m.tab].selected(), &sheet{width: l.detailWidth}
	switch {
	case r.id == "":
	case m.detail.err != nil:
		s.alert(ansi.Red, "error", fault.From(m.detail.err).Message)
	case m.detail.report != nil && m.follower != nil:
		summary := report.Summarize(m.detail.report, report.SummaryOptions{})
		s.headline(summary)
		s.rows(summary.Only(report.TopicGoal, report.TopicProgress, report.TopicRace, report.TopicQuestions))
		s.activity(m.follower.shown, l.detailHeight-len(s.lines))
	case m.detail.report != nil:
		s.run(m.detail.report)
	case !r.isRun():
		s.item(r, m.detail.mail)
	}
	return s.lines
}

func (s *sheet) item(r row, thread []mail.Message) {
	s.lines = append(s.lines, " "+bold(safetext.Line(r.id))+" "+paint(kindColour(r.kind), safetext.Line(r.kind)))
	s.exact("what", r.title)
	if r.run != "" {
		s.field("where", "run "+r.run+", "+r.repository)
	} else {
		s.field("where", r.repository)
	}
	if r.item == nil {
		return
	}
	s.exact("exactly", r.item.Message)
	for _, message := range thread {
		s.quote(safetext.Line(cmp.Or(message.Agent, "you")), message.Text)
	}
	if len(r.item.Choices) == 0 && len(thread) == 0 {
		s.field("next", r.item.Next)
	}
}

func (s *sheet) run(r *report.Report) {
	summary := report.Summarize(r, report.SummaryOptions{OutputLines: outputLines})
	s.headline(summary)
	s.rows(summary.Except(report.TopicNext))
	if r.Code != "" && len(r.Choices) == 0 && !r.Waivable { // otherwise the keys offer what comes next
		s.rows(summary.Only(report.TopicNext))
	}
}

func (s *sheet) headline(summary report.Summary) {
	state := paint(severityColours[summary.Severity], safetext.Line(summary.State))
	if word := summary.Assurance; word != "" {
		state += "  " + paint(severityColours[report.AssuranceSeverity(word)], string(word))
	}
	s.lines = append(s.lines, " "+bold("#"+safetext.Line(summary.ID))+" "+state+"  "+summary.Size)
}

// rows draws rows of a summary.
func (s *sheet) rows(rows []report.Row) {
	for _, row := range rows {
		if row.Lead == "" && row.Text == "" {
			s.quote(row.Label, row.Quote)
			continue
		}
		colour, label := severityColours[row.Severity], faint(row.Label)
		if row.Severity >= report.Warning {
			label = bold(paint(colour, row.Label))
		}
		lead, text := safetext.Line(row.Lead), safetext.Line(row.Text)
		lines := wrap(lead+" "+text, s.width-labelWidth-3)
		if rest, whole := strings.CutPrefix(lines[0], lead); whole && lead != "" {
			lines[0] = paint(colour, lead) + rest
		} else if row.Lead == " " { // it keeps the row in line with a marked one
			lines[0] = "  " + lines[0]
		}
		s.add(label, "", lines)
		s.quote("", row.Quote)
	}
}

var severityColours = [...]ansi.BasicColor{
	report.Neutral: ansi.Cyan,
	report.Good:    ansi.Green,
	report.Warning: ansi.Yellow,
	report.Bad:     ansi.Red,
}
