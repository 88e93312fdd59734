package web

import (
	"cmp"
	"context"
	"html/template"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/ui/web/diffview"
)

// noTree stands in an address for the tree of a page that shows no candidate.
const noTree = "none"

// A reviewPage is a run with one of its candidates. Everything on it is about that tree.
type reviewPage struct {
	*report.Report
	Title, Project string
	Summary        report.Summary
	Totals         []report.Row
	// Tree is the tree on screen, and Current says that it is the run's candidate.
	Tree    string
	Current bool
	// Since means that the diff starts from the earlier candidate SinceTree, and not from the base.
	Since     bool
	SinceTree string
	// LastLook is the other candidate that the person saw last, or "".
	LastLook    string
	Screenshots []screenshots
	Diff        reviewDiff
	// Static is set for the page of `report --html`, which has no script, link or slot.
	Static bool

	// shownNotes is the notesDigest of the page that asks for its live parts.
	shownNotes string

	ctx       context.Context
	app       *app.App
	templates *template.Template
}

// screenshots are the pictures of one scenario of a browser check.
type screenshots struct {
	Scenario string
	Pictures []diffview.Picture
}

func (s *Server) reviewRoutes() []route {
	return []route{
		{pattern: "GET /runs/{id}", handle: showReview},
		{pattern: "GET /runs/{id}/summary", handle: showReviewSummary},
		{pattern: "GET /runs/{id}/diff/files", handle: showAllFiles},
		{pattern: "GET /runs/{id}/diff/part", handle: showFilePart},
		{pattern: "GET /runs/{id}/diff/context", handle: showContext},
		{pattern: "GET /runs/{id}/diff/image", handle: serveImage},
		{pattern: "GET /runs/{id}/screenshot", handle: serveScreenshot},
		{pattern: "POST /runs/{id}/seen", handle: markSeen},
	}
}

// openReview returns the page that a request names, with nothing read but the run.
func openReview(r *request, tree string) (*reviewPage, error) {
	at, current, err := r.app.History.ReportAt(r.ctx, r.PathValue("id"), tree)
	if err != nil {
		return nil, err
	}
	since := r.field("since")
	return &reviewPage{
		Report: at, Tree: at.Tree(), Current: current, Since: since != "", SinceTree: since,
		ctx: r.ctx, app: r.app, templates: r.server.templates,
	}, nil
}

func showReview(r *request) error {
	p, err := openReview(r, r.field("tree"))
	if err != nil {
		return err
	}
	if p.Current && p.Candidate != nil {
		look, err := r.app.History.LastLook(r.ctx, p.Report)
		if err != nil {
			return err
		}
		if look != nil {
			p.LastLook = look.Tree
		}
	}
	if p.SinceTree == "1" {
		p.Since, p.SinceTree = p.LastLook != "", p.LastLook
	}
	if err := p.summarize(p.Report, p.linkScreenshot); err != nil {
		return err
	}
	p.readFirstFiles()
	return r.render(screen{
		Template: "review", Data: p, Title: "#" + p.ID + " " + p.Title, Scripts: []string{"review.js"}, Wide: true,
	})
}

// showReviewSummary answers with the live parts of the page, still about the tree that the page shows.
func showReviewSummary(r *request) error {
	tree := r.field("tree")
	p, err := openReview(r, strings.TrimPrefix(tree, noTree))
	if fault.Is(err, fault.InvalidInput) { // a run keeps no version of a tree that it only passed through
		return r.fragment("review-superseded", r.PathValue("id"))
	}
	if err != nil {
		return err
	}
	if tree == noTree && p.Candidate != nil {
		return r.fragment("review-arrived", p)
	}
	p.shownNotes = r.field("notes")
	if err := p.summarize(p.Report, p.linkScreenshot); err != nil {
		return err
	}
	return r.fragment("review-top", p)
}

func markSeen(r *request) error {
	p, err := openReview(r, r.field("tree"))
	if err == nil && p.Current && r.field("tree") != "" {
		err = r.app.History.MarkSeen(r.ctx, p.Report)
	}
	if err != nil {
		return err
	}
	return r.reply(reply{})
}

// summarize fills in all that is above the diff. The words come from shown, and picture makes each screenshot's image.
func (p *reviewPage) summarize(shown *report.Report, picture func(report.Screenshot) diffview.Picture) (err error) {
	p.Project = filepath.Base(p.Repository)
	p.Summary = report.Summarize(withoutScreenshots(shown), report.SummaryOptions{Full: true})
	p.Totals = report.Totals(shown)
	if p.Title, err = p.app.History.Title(p.ctx, p.ID); err != nil {
		return err
	}
	pairs, err := p.app.History.Screenshots(p.ctx, p.Report)
	for _, pair := range pairs {
		shots := screenshots{Scenario: pair.After.Scenario}
		after := picture(pair.After)
		if pair.BeforeTree != "" {
			before := picture(pair.Before)
			before.Caption, after.Caption = p.beforeCaption(pair), "After"
			shots.Pictures = append(shots.Pictures, before)
		}
		shots.Pictures = append(shots.Pictures, after)
		p.Screenshots = append(p.Screenshots, shots)
	}
	return err
}

// withoutScreenshots keeps the screenshots' paths out of the summary, since the page has the pictures themselves.
func withoutScreenshots(whole *report.Report) *report.Report {
	shown := *whole
	shown.Checks = slices.Clone(shown.Checks)
	for i := range shown.Checks {
		shown.Checks[i].Screenshots = nil
	}
	return &shown
}

func (p *reviewPage) beforeCaption(pair history.ScreenshotPair) string {
	if pair.BeforeTree == p.Base.Tree {
		return "Before the change"
	}
	return "Before, in candidate " + run.Short(pair.BeforeTree)
}

// Slot draws another screen's part of this page, if that screen defines it.
func (p *reviewPage) Slot(name string) (template.HTML, error) {
	if p.Static || p.templates.Lookup(name) == nil {
		return "", nil
	}
	var out strings.Builder
	err := p.templates.ExecuteTemplate(&out, name, p)
	return template.HTML(strings.TrimSpace(out.String())), err //nolint:gosec // a template's own output
}

// Address returns the address of something that the page fetches. It names the trees on screen.
func (p *reviewPage) Address(what string) string {
	query := url.Values{"tree": {p.Tree}}
	if p.Candidate == nil {
		query.Set("tree", noTree)
	}
	if p.Since {
		query.Set("since", p.SinceTree)
	}
	if what == "summary" {
		query.Set("notes", cmp.Or(p.shownNotes, p.notesDigest()))
	}
	if strings.HasPrefix(what, "diff/") {
		query.Set("from", p.Diff.From)
	}
	return "/runs/" + p.ID + "/" + what + "?" + query.Encode()
}

// Message returns the rows on the commit message.
func (p *reviewPage) Message() []report.Row { return p.Summary.Only(report.TopicMessage) }

// PlanToDecide returns the plan while it is what there is to read, or nil.
func (p *reviewPage) PlanToDecide() *report.Plan {
	if p.Candidate != nil {
		return nil
	}
	return p.Plan
}

// background lists the topics that a decision seldom needs.
func (p *reviewPage) background() []report.Topic {
	topics := []report.Topic{report.TopicMCP, report.TopicVersions, report.TopicSetting, report.TopicSpend}
	if p.Candidate != nil {
		topics = append(topics, report.TopicPlan)
	}
	return topics
}

// Background returns the rows that are folded at first.
func (p *reviewPage) Background() []report.Row { return p.Summary.Only(p.background()...) }

// Rows returns the rows of the summary that the page shows nowhere else.
func (p *reviewPage) Rows() (rows []report.Row) {
	for _, section := range p.Summary.Sections {
		own := section.Rows
		switch topic := section.Topic; {
		case topic == report.TopicMessage, slices.Contains(p.background(), topic),
			topic == report.TopicGoal && strings.TrimSpace(p.Goal) == p.Title && len(own) == 1,
			topic == report.TopicNext && (p.Static || !p.Current || p.OK):
			continue
		case topic == report.TopicPlan: // its first row is the plan itself
			own = own[1:]
		case topic == report.TopicChecks && !p.Static: // a file may leave out a part of the diff
			own = withMutantsInOneRow(own)
		case topic == report.TopicFiles && (!p.Static || p.Diff.Missing == ""): // the diff lists the files
			for len(own) > 0 && (own[0].Label == "files" || own[0].Label == "") {
				own = own[1:]
			}
		}
		rows = append(rows, own...)
	}
	return rows
}

// withMutantsInOneRow gives only the places of the surviving mutants, since the diff shows each at its line.
func withMutantsInOneRow(whole []report.Row) (rows []report.Row) {
	var places []string
	for _, row := range whole {
		if row.Lead != report.LeadUnnoticed {
			rows = append(rows, row)
			continue
		}
		if places == nil {
			rows = append(rows, report.Row{Label: row.Label, Severity: row.Severity, Lead: row.Lead})
		}
		if !slices.Contains(places, row.Text) {
			places = append(places, row.Text)
		}
		rows[len(rows)-1].Text = strings.Join(places, ", ") + " (shown in the diff)"
	}
	return rows
}

// A planStep is a step of a plan, numbered from 1.
type planStep struct {
	Number int
	Text   string
}

// PlanSteps returns the steps of the plan.
func (p *reviewPage) PlanSteps() (steps []planStep) {
	for i, text := range p.Plan.Steps {
		steps = append(steps, planStep{Number: i + 1, Text: text})
	}
	return steps
}

var commandInText = lazyregexp.New("`(landrail [^`\n]*)`")

// withCommands escapes a row's text, and sets the commands that it suggests as code.
func withCommands(text string) template.HTML {
	escaped := template.HTMLEscapeString(text)
	return template.HTML(commandInText().ReplaceAllString(escaped, "<code>$1</code>")) //nolint:gosec // escaped above
}
