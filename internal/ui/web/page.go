// Package web writes a run as one page that needs nothing else. The page
// has no script and no outside link, and its content security policy allows only
// its own style sheet and the pictures that are written into it.
package web

import (
	"context"
	"crypto/sha256"
	_ "embed" // the template and its style sheet
	"encoding/base64"
	"html/template"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/report/stats"
	"github.com/landrail/landrail/internal/run"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
)

// A page is all that the template shows.
type page struct {
	*report.Report
	Title, Project string
	Summary        report.Summary
	Totals, Rows   []report.Row
	Written        time.Time
	Outputs        []report.CheckOutput
	Pictures       []picture
	Steps          []step
	Usage          []stats.Agent
	Files          []file
	// Missing says why the diff is not whole.
	Missing string
}

// A picture is a screenshot, or the reason why there is none.
type picture struct {
	Scenario, Problem string
	Source            template.URL
}

// A step is a moment with its bar, in hundredths of the time that all steps took.
type step struct {
	report.Moment
	Start, Length float64
}

// Options say what a page may hold.
type Options struct {
	// Unseal includes a sealed run's output and screenshots, in the clear.
	Unseal bool
}

// Write writes the page of a run, given its report and timeline.
func Write(
	ctx context.Context,
	out io.Writer,
	a *app.App,
	report *report.Report,
	timeline []report.Moment,
	options Options,
) (err error) {
	p := page{Report: report, Project: filepath.Base(report.Repository), Written: time.Now(), Steps: steps(timeline)}
	p.summarize()
	p.Title, err = a.History.Title(ctx, report.ID)
	if err != nil {
		return err
	}
	p.Outputs, err = a.History.CheckOutputs(ctx, report.ID)
	if err != nil {
		return err
	}
	p.Usage, err = a.History.RunStats(ctx, report.ID)
	if err != nil {
		return err
	}
	for _, check := range report.Checks {
		for _, shot := range check.Screenshots {
			p.Pictures = append(p.Pictures, readPicture(a, shot))
		}
	}
	if sealed, err := a.History.Sealed(ctx, report.ID); err != nil {
		return err
	} else if sealed && !options.Unseal {
		p.leaveOutSealed()
	}
	if err := p.readDiff(ctx, a); err != nil {
		return err
	}
	return p.write(out)
}

// summarize leaves out of the summary what a shared page must not hold: paths
// on this machine, and output that may be sealed. The checks' output and
// screenshots have sections of their own.
func (p *page) summarize() {
	shared := *p.Report
	shared.Repository = p.Project
	shared.Questions = nil
	shared.Checks = slices.Clone(shared.Checks)
	for i := range shared.Checks {
		c := &shared.Checks[i]
		c.Output, c.Withheld, c.Screenshots = "", nil, nil
	}
	p.Summary = report.Summarize(&shared, report.SummaryOptions{Full: true})
	p.Rows = p.Summary.Except(report.TopicNext)
	p.Totals = report.Totals(&shared)
}

// leaveOutSealed keeps what is encrypted on disk out of a page, which is not.
func (p *page) leaveOutSealed() {
	notice := "This run is sealed. To include this unencrypted: landrail report " + p.ID + " --html FILE --unseal"
	for i := range p.Outputs {
		p.Outputs[i].Text = notice
	}
	for i := range p.Pictures {
		p.Pictures[i].Source, p.Pictures[i].Problem = "", notice
	}
}

func readPicture(a *app.App, shot report.Screenshot) picture {
	png, err := a.History.ReadScreenshot(shot)
	if err != nil {
		return picture{Scenario: shot.Scenario, Problem: "The screenshot cannot be read: " + err.Error()}
	}
	return picture{
		Scenario: shot.Scenario,
		Source:   template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png)),
	}
}

func (p *page) readDiff(ctx context.Context, a *app.App) error {
	if p.Candidate == nil {
		return nil
	}
	patch := head{room: patchShown, lines: linesShown}
	err := a.History.Patch(ctx, p.ID, p.Base.Tree, p.Candidate.Tree, &patch)
	switch {
	case fault.Is(err, fault.WrongState):
		p.Missing = "The diff cannot be read any more, as happens when landrail gc has removed the run's trees."
		return nil
	case err != nil:
		return err
	case patch.cut:
		p.Missing = "The diff is too long, and only its start is here. See all of it with: landrail diff " + p.ID
	}
	p.Files = files(patch.kept.String(), p.Findings())
	return nil
}

func steps(timeline []report.Moment) []step {
	var total, start float64
	for _, moment := range timeline {
		total += moment.Seconds
	}
	steps := make([]step, len(timeline))
	for i, moment := range timeline {
		steps[i].Moment = moment
		if moment.Seconds > 0 {
			steps[i].Start, steps[i].Length = min(start, 99), max(100*moment.Seconds/total, 1)
			start += 100 * moment.Seconds / total
		}
	}
	return steps
}

// write parses the template each time, so that no other command pays for it.
func (p *page) write(out io.Writer) error {
	digest := sha256.Sum256([]byte(style))
	policy := "default-src 'none'; img-src data:; style-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) +
		"'; base-uri 'none'; form-action 'none'"
	parsed, err := template.New("page").Funcs(template.FuncMap{
		"style":   func() template.CSS { return template.CSS(style) },
		"policy":  func() string { return policy },
		"text":    func(s string) string { return strings.Trim(safetext.Text(s), "\n") },
		"line":    safetext.Line,
		"visible": visible,
		"seconds": report.Seconds,
		"cost": func(usd *float64) string {
			if usd == nil {
				return "unknown"
			}
			return report.Dollars(*usd)
		},
		"short":   run.Short,
		"class":   func(severity report.Severity) string { return severityClasses[severity] },
		"finding": report.FindingRow,
	}).Parse(layout)
	if err != nil {
		return err
	}
	return parsed.Execute(out, p)
}

var severityClasses = [...]string{
	report.Neutral: "neutral",
	report.Good:    "good",
	report.Warning: "warning",
	report.Bad:     "bad",
}
