package tui

import (
	"cmp"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/mail"
)

// How much of a run the detail shows. The run's own view has the rest.
const (
	goalShown    = 240
	summaryShown = 2000
	filesShown   = 8
)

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
				d.mail, err = a.Mail(m.ctx, r.run)
			} else {
				d.report, err = a.Status(m.ctx, r.run)
			}
			return err
		})
		return d
	}
}

func (m *model) takeDetail(d detail) {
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
		s.heading(m.detail.report)
		s.activity(m.follower.shown, l.detailHeight-len(s.lines))
	case m.detail.report != nil:
		s.heading(m.detail.report)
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

func (s *sheet) heading(r *report.Report) {
	line := " " + bold(
		"#"+r.ID,
	) + " " + paint(
		kindColour(string(r.State)),
		strings.TrimSpace(string(r.State)+" "+string(r.Step)),
	)
	if r.Candidate != nil {
		line += "  " + report.ChangeSize(r.Candidate)
	}
	s.lines = append(s.lines, line)
	s.field("goal", ansi.Truncate(safetext.Line(r.Goal), goalShown, "…"))
	if r.Race != nil {
		s.field("race", fmt.Sprintf("%d of %d: %s", r.Race.Rank, len(r.Race.Rivals), r.Race.Why))
	}
	if r.Waits != nil {
		s.field("waits", r.Waits.Message)
	}
	for _, q := range r.Questions {
		s.alert(ansi.Yellow, "waits", report.DescribeQuestion(q))
	}
}

// unusual lists why a candidate deserves a second look. A routine one has nothing.
func unusual(r *report.Report) (reasons []string) {
	for _, flag := range r.Flags {
		reasons = append(reasons, flag.Code+": "+flag.Message)
	}
	for _, switched := range r.Switches {
		reasons = append(reasons, fmt.Sprintf("%s took over from %s as %s", switched.To, switched.From, switched.Role))
	}
	return append(reasons, r.Warnings...)
}

// run puts first what is unusual.
func (s *sheet) run(r *report.Report) {
	if r.Code != "" {
		first, rest, _ := strings.Cut(strings.TrimSpace(r.Message), "\n")
		s.alert(ansi.Red, "why", string(r.Code)+": "+first)
		s.quote("", rest)
	}
	reasons := unusual(r)
	for _, reason := range reasons {
		s.alert(ansi.Yellow, "unusual", reason)
	}
	if len(reasons) == 0 && r.Review != nil && r.Code == "" {
		s.field("unusual", "nothing")
	}
	if r.Landed != nil {
		s.field("landed", report.LandedLine(r.Landed))
	}
	s.quote("answer", r.Answer)
	if r.Plan != nil && r.Candidate == nil {
		s.quote("plan", r.Plan.String())
		s.review("advice", r.Plan.Advice)
	}
	if r.Candidate != nil {
		s.checks(r.Checks)
		if r.Tests != "" {
			s.field("tests", r.Tests)
		}
		s.review("review", r.Review)
		label := "files"
		for _, file := range r.Candidate.Files[:min(len(r.Candidate.Files), filesShown)] {
			s.field(label, fmt.Sprintf("%-8s %s", file.Status, safetext.Name(file.Path)))
			label = ""
		}
		if more := len(r.Candidate.Files) - filesShown; more > 0 {
			s.field("", fmt.Sprintf("and %d more", more))
		}
	}
	s.quote("summary", ansi.Truncate(safetext.Text(r.Summary), summaryShown, "…"))
	s.quote("rejected", r.Rejection)
	s.field("spend", report.SpendLine(r.Spend))
	if r.Code != "" && r.Next != "" && len(r.Choices) == 0 && !r.Waivable {
		s.field("next", r.Next)
	}
}

func (s *sheet) checks(checks []report.Check) {
	label := faint("checks")
	for _, check := range checks {
		standing, remark := check.Standing()
		mark := paint(
			[...]ansi.BasicColor{report.Neutral: ansi.Cyan, report.Good: ansi.Green, report.Doubtful: ansi.Yellow, report.Bad: ansi.Red}[standing],
			standing.Mark(),
		)
		name := ansi.Truncate(safetext.Line(check.Title()), max(s.width-labelWidth-len(remark)-6, 1), "…")
		s.add(label, mark+" ", []string{name + " (" + remark + ")"})
		label = ""
	}
}

func (s *sheet) review(label string, review *report.Review) {
	if review == nil {
		return
	}
	s.field(label, review.Agent+": "+report.FindingCounts(review.Findings)+". "+review.Summary)
	for _, finding := range review.Findings {
		if finding.Blocks() {
			s.alert(ansi.Red, "blocker", run.Describe(finding))
		} else {
			s.field("note", run.Describe(finding))
		}
	}
}
