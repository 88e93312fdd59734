package landing

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// These limits, in characters, keep a body within the 65,536 that GitHub takes.
const (
	maxTitle = 240
	maxProse = 8000
	maxItem  = 500
	maxItems = 20
)

var (
	lastTrailers = lazyregexp.New(`(?:\A|\n\n)(?:\w+(?:-\w+)+: .*\n?)+\z`)
	// HTML could hide the evidence below it, and an image would be fetched by whoever reads the request.
	activeMarkup = lazyregexp.New(`(<)([a-zA-Z!/?])|(!)(\[)`)
	codeFence    = lazyregexp.New("(?m)^ {0,3}(```+|~~~+)(.*)$")
)

// A pullText is what the title and the body of a pull request are made from.
type pullText struct {
	report            *report.Report
	message, template string
	// issue is the line that refers to the run's issue, if it has one.
	issue string
}

func (p pullText) title() string {
	return forge.Inert(clip(safetext.Line(subjectOf(p.message)), maxTitle))
}

func subjectOf(message string) string {
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return subject
}

func (p pullText) body() string {
	_, why, _ := strings.Cut(strings.TrimSpace(p.message), "\n")
	why = strings.TrimSpace(lastTrailers().ReplaceAllString(strings.TrimSpace(why), ""))
	return fillTemplate(p.template, []bodyPart{
		{
			words: []string{"description", "describe", "summary", "what", "why", "changes", "motivation", "overview"},
			text:  prose(cmp.Or(why, p.report.Summary)),
		},
		{words: []string{"issue", "issues", "ticket", "fixes", "closes"}, text: p.issue},
		{heading: "## Tests", words: []string{"test", "tests", "tested", "testing", "verification"}, text: p.tests()},
		{heading: "## Review", words: []string{"review", "reviewer", "reviewers"}, text: p.review()},
	})
}

func (p pullText) tests() string {
	r := p.report
	var paragraphs, items []string
	if r.Assurance != "" {
		paragraphs = append(paragraphs, fmt.Sprintf("**%s**: %s", r.Assurance, line(r.AssuranceReason)))
	}
	for _, c := range r.Checks {
		if !c.Unaffected {
			severity, remark := c.Verdict()
			items = append(items, fmt.Sprintf("%s %s (%s)", severity.Mark(), code(c.Title()), line(remark)))
		}
	}
	for _, note := range r.TestNotes {
		items = append(items, line(note))
	}
	paragraphs = append(paragraphs, cmp.Or(list(items), "No check ran on this change."))
	if r.Accepted != nil && r.Landed != nil && r.Landed.Tree != r.Accepted.Tree {
		const merged = "These results are for tree %s. The change was then merged onto the base as tree %s, " +
			"where no check did worse."
		paragraphs = append(paragraphs, fmt.Sprintf(merged, run.Short(r.Accepted.Tree), run.Short(r.Landed.Tree)))
	}
	if r.Accepted != nil && r.Accepted.Waiver != "" {
		paragraphs = append(paragraphs, "Accepted with a waiver: "+line(r.Accepted.Waiver))
	}
	return strings.Join(paragraphs, "\n\n")
}

func (p pullText) review() string {
	review := p.report.Review
	if review == nil {
		return ""
	}
	verdict := fmt.Sprintf("The agent %s reviewed the change, with the verdict **%s**.",
		code(review.Agent), line(review.Verdict))
	if !review.Independent {
		verdict += " It is not known to be of another vendor than the author."
	}
	if review.Summary != "" {
		verdict += "\n\n> " + line(review.Summary)
	}
	var items []string
	for _, finding := range review.Findings {
		place := finding.Path
		if finding.Line > 0 {
			place += fmt.Sprintf(":%d", finding.Line)
		}
		if finding.Path != "" {
			place = " on " + code(place)
		} else {
			place = ""
		}
		items = append(items, line(finding.Severity)+place+": "+line(finding.Message))
	}
	return strings.TrimSpace(verdict + "\n\n" + list(items))
}

// issueLine closes the run's issue if that is on the request's forge, and otherwise only points to it.
func issueLine(issue run.Issue, target *forge.Remote) string {
	switch {
	case issue.Number == 0:
		return ""
	case target == nil:
		return "Closes " + safetext.Line(issue.URL)
	case target.URL != issue.Forge:
		return "See " + safetext.Line(issue.URL)
	case target.Repo.Is(forge.Repo(issue.Repo)):
		return fmt.Sprintf("Closes #%d", issue.Number)
	}
	return fmt.Sprintf("Closes %s#%d", issue.Repo, issue.Number)
}

func list(items []string) string {
	if more := len(items) - maxItems; more > 0 {
		items = append(items[:maxItems:maxItems], fmt.Sprintf("and %d more", more))
	}
	if len(items) == 0 {
		return ""
	}
	return "- " + strings.Join(items, "\n- ")
}

// prose makes an agent's paragraphs safe in a body. It ends a block of code that they leave open.
func prose(text string) string {
	text = inert(clip(text, maxProse))
	var open string
	for _, fence := range codeFence().FindAllStringSubmatch(text, -1) {
		switch {
		case open == "" && !strings.Contains(fence[2], "`"):
			open = fence[1]
		case open != "" && strings.HasPrefix(fence[1], open) && strings.TrimSpace(fence[2]) == "":
			open = ""
		}
	}
	return strings.TrimSpace(text + "\n" + open)
}

func line(text string) string { return inert(clip(strings.Join(strings.Fields(text), " "), maxItem)) }

func code(text string) string { return "`" + strings.ReplaceAll(line(text), "`", "'") + "`" }

func inert(text string) string {
	text = safetext.Text(text)
	for activeMarkup().MatchString(text) {
		text = activeMarkup().ReplaceAllString(text, "${1}${3}\u2060${2}${4}")
	}
	return forge.Inert(text)
}

func clip(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}
