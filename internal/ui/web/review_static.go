package web

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"html/template"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/patch"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/report/stats"
	"github.com/landrail/landrail/internal/ui/web/diffview"
)

const (
	// patchShown and linesShown bound the patch in a static page. A line costs far more memory than its bytes.
	patchShown, linesShown = 8 << 20, 100_000
	// rowsUnfolded bounds the rows that a browser must lay out at first.
	rowsUnfolded = 2000
	// imagesShown bounds the bytes of the repository's images in a static page.
	imagesShown = 8 << 20
)

// A staticPage is the review page as one file, with what the server has other pages for. It has no script and
// no link, and its content security policy allows only its own style sheet and the pictures written into it.
type staticPage struct {
	*reviewPage
	Policy  string
	Style   template.CSS
	Written time.Time
	Outputs []report.CheckOutput
	Steps   []step
	Usage   []stats.Agent
}

// A step is a moment with its bar, in hundredths of the time that all steps took.
type step struct {
	report.Moment
	Start, Length float64
}

// Options say what a static page may hold.
type Options struct {
	// Unseal includes a sealed run's output and screenshots, in the clear.
	Unseal bool
}

// Write writes the review page of a run as one file that needs nothing else, given its report and timeline.
func Write(
	ctx context.Context,
	out io.Writer,
	a *app.App,
	result *report.Report,
	timeline []report.Moment,
	options Options,
) (err error) {
	style := styles("base.css", "review.css")
	digest := sha256.Sum256([]byte(style))
	p := staticPage{
		reviewPage: &reviewPage{Report: result, Tree: result.Tree(), Current: true, Static: true, ctx: ctx, app: a},
		Policy: "default-src 'none'; img-src data:; style-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) +
			"'; base-uri 'none'; form-action 'none'",
		Style:   template.CSS(style), //nolint:gosec // part of the program
		Written: time.Now(),
		Steps:   steps(timeline),
	}
	if p.Outputs, err = a.History.CheckOutputs(ctx, p.ID); err != nil {
		return err
	}
	if p.Usage, err = a.History.RunStats(ctx, p.ID); err != nil {
		return err
	}
	picture := p.embedScreenshot
	if sealed, err := a.History.Sealed(ctx, p.ID); err != nil {
		return err
	} else if sealed && !options.Unseal { // what is encrypted on disk stays out of a page, which is not
		notice := "This run is sealed. To include this unencrypted: landrail report " + p.ID + " --html FILE --unseal"
		for i := range p.Outputs {
			p.Outputs[i].Text = notice
		}
		picture = func(report.Screenshot) diffview.Picture { return diffview.Picture{Problem: notice} }
	}
	if err := p.summarize(shareable(result), picture); err != nil {
		return err
	}
	if err := p.readWholeDiff(); fault.Is(err, fault.WrongState) {
		p.Diff = reviewDiff{
			Missing: "The diff cannot be read any more, as happens when landrail gc has removed the run's trees.",
		}
	} else if err != nil {
		return err
	}
	templates, err := parseTemplates()
	if err != nil {
		return err
	}
	return templates.ExecuteTemplate(out, "review-static", p)
}

// shareable leaves out of a report what a shared page must not hold: paths on this machine, and output
// that may be sealed. The checks' output and screenshots have sections of their own.
func shareable(whole *report.Report) *report.Report {
	shared := *whole
	shared.Repository = filepath.Base(whole.Repository)
	shared.Questions = nil
	shared.Checks = slices.Clone(shared.Checks)
	for i := range shared.Checks {
		c := &shared.Checks[i]
		c.Output, c.Withheld, c.Screenshots = "", nil, nil
	}
	return &shared
}

func (p staticPage) embedScreenshot(shot report.Screenshot) diffview.Picture {
	png, err := p.app.History.ReadScreenshot(shot)
	if err != nil {
		return diffview.Picture{Problem: "The screenshot cannot be read: " + err.Error()}
	}
	return embeddedPicture("image/png", png)
}

// readWholeDiff lays out every file from one patch.
func (p staticPage) readWholeDiff() error {
	if p.Candidate == nil {
		return nil
	}
	if err := p.compare(); err != nil {
		return err
	}
	if err := p.describe(p.Diff.Total); err != nil {
		return err
	}
	text := head{room: patchShown, lines: linesShown}
	if err := p.app.History.Patch(p.ctx, p.ID, p.Base.Tree, p.Tree, &text); err != nil {
		return err
	}
	if text.cut {
		p.Diff.Missing = "The diff is too long, and only its start is here. See all of it with: landrail diff " + p.ID
	}
	sections := map[string][]patch.File{}
	for _, section := range patch.Parse(text.kept.String()) {
		sections[section.Path] = append(sections[section.Path], section)
	}
	c, colours := p.Diff.comparison, diffview.NewHighlighter(3*colourTime)
	rows, embed := rowsUnfolded, p.imageEmbedder()
	for i := range p.Diff.Files {
		file := &p.Diff.Files[i]
		own := slices.Concat(sections[file.OldPath], sections[file.Path])
		if len(own) == 0 && text.cut {
			file.Body = &diffview.Body{Sections: []diffview.Section{{Remark: "left out, since the diff is too long"}}}
			continue
		}
		source := diffview.Source{File: *file, Patch: diffview.Own(*file, own)}
		if len(file.Notes) > 0 && !text.cut {
			source.Text, _ = c.Lines(p.ctx, c.Files[i].New) // without them, a note stands above its file
		}
		file.Body = source.Lay(diffview.Part{Size: linesShown}, colours)
		file.Body.Pictures = imagesOf(c.Files[i], embed)
		if !file.Counted {
			file.Added, file.Removed, file.Counted = file.Body.Added, file.Body.Removed, true
		}
		foldIfGenerated(file, source)
		if file.Folded == "" && len(source.Patch) > rows {
			file.Folded = "long diff"
		} else if file.Open() {
			rows = max(rows-len(source.Patch), 0)
		}
	}
	return nil
}

// imageEmbedder returns a function that writes images into the page, until they take too much room.
func (p staticPage) imageEmbedder() func(string, repo.FileVersion) diffview.Picture {
	room := imagesShown
	return func(_ string, version repo.FileVersion) diffview.Picture {
		mediaType := diffview.ImageType(version.Path)
		if mediaType == "image/svg+xml" { // in a tab of its own, nothing would keep it from running script
			return diffview.Picture{Problem: "This page shows an SVG only as text."}
		}
		content, err := p.Diff.comparison.Content(p.ctx, version)
		if err != nil {
			return diffview.Picture{Problem: "Not shown: " + fault.From(err).Message}
		}
		if room -= len(content); room < 0 {
			return diffview.Picture{Problem: "Not shown: the page has no room for more images"}
		}
		return embeddedPicture(mediaType, content)
	}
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
