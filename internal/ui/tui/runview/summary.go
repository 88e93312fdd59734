package runview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

const (
	// twoColumns is the width from which the files and the timeline stand beside the summary.
	twoColumns = 150
	filesShown = 30
	// outputLines is how much of the end of a red check's output the summary has.
	outputLines = 5
)

// summary is what a person decides on. Every doubt comes before anything that an agent can make long.
func summary(run snapshot, width int) content {
	r := run.report
	var p prose
	p.doubts(r)
	if run.look != nil {
		p.add(label("changed"), cyan, run.look.Describe(r)+"; v shows only that")
	}
	p.gap()
	p.race(r)
	p.demands(r)
	p.checks(r)
	p.review("review", r.Review)
	p.earlier(r)
	if width < twoColumns {
		p.files(r)
	}
	p.account(r)
	if width < twoColumns {
		return p
	}
	var beside prose
	beside.files(r)
	beside.gap()
	return sideBySide(p, append(beside, timeline(run.timeline, false)...), width)
}

// doubts lists what speaks against the candidate, gravest first.
func (p *prose) doubts(r *report.Report) {
	doubt := func(s style, mark, what, text string) {
		p.add(line{{text: mark + " ", style: s.strong()}}, style{}, what+" "+text)
		(*p)[len(*p)-1].opening = span{text: what, style: s.strong()}
	}
	if r.Code != "" {
		first, _, _ := strings.Cut(strings.TrimSpace(r.Message), "\n")
		doubt(stateStyle(r), "!", string(r.Code)+":", first)
		p.shorten()
	}
	for _, question := range r.Questions {
		doubt(yellow, "?", "question:", report.DescribeQuestion(question))
		p.shorten()
	}
	for _, check := range r.Checks {
		if standing, words := check.Standing(); standing >= report.Doubtful {
			doubt(standingStyle(standing), standing.Mark(), "check "+words+":", check.Title())
			p.shorten()
		}
	}
	for _, finding := range findings(r) {
		if finding.Blocks() {
			doubt(red, "✗", "blocker:", run.Describe(finding))
			p.shorten()
		}
	}
	for _, flag := range r.Flags {
		doubt(yellow, "!", flag.Code+":", flag.Message)
	}
	for _, s := range r.Switches {
		doubt(yellow, "!", "failover:", report.SwitchLine(s))
	}
	for _, warning := range r.Warnings {
		doubt(yellow, "!", "warning:", warning)
	}
	switch {
	case r.Waits != nil:
		p.add(line{{text: "… ", style: cyan}}, style{}, r.Waits.Message)
	case r.State.AtWork():
		p.add(line{{text: "… ", style: cyan}}, style{}, "still at work; 6 shows its activity")
	case r.Review == nil && r.Candidate != nil:
		doubt(yellow, "!", "unreviewed:", "no reviewer has judged this tree")
	case r.Review != nil && len(*p) == 0:
		p.add(line{{text: "✓ ", style: green}}, green.strong(), "nothing unusual")
	}
}

func (p *prose) race(r *report.Report) {
	if r.Race == nil {
		return
	}
	name := "race"
	for i, rival := range r.Race.Rivals {
		mark, s := "  ", style{}
		if rival.ID == r.ID {
			mark, s = "> ", bold
		}
		p.add(
			label(name, span{text: mark, style: s}),
			s,
			fmt.Sprintf("%d. #%s %s %s: %s", i+1, rival.ID, rival.Agent, rival.State, rival.Why),
		)
		name = ""
	}
}

// demands is the whole of what the run asks of the person, or answers.
func (p *prose) demands(r *report.Report) {
	if r.Code != "" {
		first, rest, _ := strings.Cut(strings.TrimSpace(r.Message), "\n")
		p.field("why", first)
		p.quote(labelWidth, rest)
	}
	for _, question := range r.Questions {
		p.field("question", report.DescribeQuestion(question))
		p.output(labelWidth, question.Detail)
	}
	if r.Answer != "" {
		p.field("answer", "")
		p.quote(0, r.Answer)
	}
	if r.Candidate == nil && r.Plan != nil {
		p.plan(r.Plan)
	}
}

func (p *prose) checks(r *report.Report) {
	name := "checks"
	for _, check := range r.Checks {
		p.check(label(name), check)
		lines := strings.Split(strings.TrimSpace(check.Output), "\n")
		p.output(labelWidth, strings.Join(lines[max(0, len(lines)-outputLines):], "\n"))
		p.attachments(check)
		name = ""
	}
	if r.Tests != "" {
		p.field("tests", r.Tests)
	}
}

func (p *prose) check(lead line, check report.Check) {
	standing, words := check.Standing()
	p.add(
		append(lead, span{text: standing.Mark() + " ", style: standingStyle(standing)}),
		style{},
		check.Title()+" ("+words+")",
	)
}

// attachments are what the sandbox kept from a check, and its screenshots.
func (p *prose) attachments(check report.Check) {
	for _, hint := range check.Withheld {
		p.field(report.HintLabel(hint), hint.String())
	}
	for _, shot := range check.Screenshots {
		p.field("picture", shot.Scenario+": "+shot.Path)
	}
}

func (p *prose) review(name string, review *report.Review) {
	if review == nil {
		return
	}
	p.field(name, fmt.Sprintf("%s: %s. %s", review.Agent, report.FindingCounts(review.Findings), review.Summary))
	for _, finding := range review.Findings {
		p.finding("", finding)
	}
}

func (p *prose) earlier(r *report.Report) {
	name := "earlier"
	for _, finding := range r.Earlier() {
		p.finding(name, finding)
		name = ""
	}
}

func (p *prose) finding(name string, finding agent.Finding) {
	p.add(
		label(name, span{text: safetext.Line(finding.Severity) + " ", style: findingStyle(finding)}),
		style{},
		run.Describe(finding),
	)
}

func (p *prose) files(r *report.Report) {
	if r.Candidate == nil {
		return
	}
	name, files := "files", r.Candidate.Files
	for _, f := range files[:min(len(files), filesShown)] {
		lead := slices.Concat(
			label(name, span{text: fmt.Sprintf("%-8s", f.Status)}),
			counts(f.Added, f.Removed).pad(16),
			line{blank(1)},
		)
		p.add(lead, style{}, revealName(f.Path))
		name = ""
	}
	if more := len(files) - filesShown; more > 0 {
		p.field("", fmt.Sprintf("and %d more, all in the diff", more))
	}
}

// account is the rest: what was asked, said, spent and decided.
func (p *prose) account(r *report.Report) {
	if r.Summary != "" {
		p.field("summary", "by the implementer:")
		p.quote(labelWidth, r.Summary)
	}
	first, rest, _ := strings.Cut(strings.TrimSpace(r.Goal), "\n")
	p.field("goal", first)
	p.quote(labelWidth, rest)
	p.field("base", fmt.Sprintf("%s %s in %s", r.Base.Branch, run.Short(r.Base.Commit), r.Repository))
	p.field("spend", report.SpendLine(r.Spend))
	if r.Accepted != nil && r.Accepted.Waiver != "" {
		p.field("waived", r.Accepted.Waiver)
	}
	if r.Rejection != "" {
		p.field("rejected", r.Rejection)
	}
	if r.Landed != nil {
		p.field("landed", report.LandedLine(r.Landed))
	}
	for _, notice := range r.Notices {
		p.field("note", notice)
	}
	if r.Code != "" && r.Next != "" {
		p.field("next", r.Next)
	}
}

func findings(r *report.Report) []agent.Finding {
	if r.Review == nil {
		return nil
	}
	return r.Review.Findings
}

func standingStyle(standing report.Standing) style {
	return [...]style{report.Neutral: faint, report.Good: green, report.Doubtful: yellow, report.Bad: red}[standing]
}

func stateStyle(r *report.Report) style {
	switch {
	case r.State.AtWork():
		return cyan
	case r.State == run.StatusWaiting:
		return yellow
	case r.Code != "":
		return red
	case r.State == run.StatusRejected:
		return style{}
	}
	return green
}
