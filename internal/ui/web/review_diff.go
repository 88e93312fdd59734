package web

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/patch"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/ui/web/diffview"
)

const (
	// A page comes with firstFiles headers and firstLines lines, however large the change. The rest is fetched.
	firstFiles, firstLines = 40, 60
	// partLines and contextLines are how many lines come at a time of a file's diff and of what surrounds it.
	partLines, contextLines = 500, 30
	// colourTime bounds the time that one answer spends on syntax colours.
	colourTime = time.Second
)

// A reviewDiff is the diff of a review page.
type reviewDiff struct {
	From string
	// Files are the first of Total files.
	Files []diffview.File
	Total int
	// Missing says why the diff is not there, or not whole.
	Missing string

	comparison *history.Comparison
}

// Tree returns the file tree.
func (d reviewDiff) Tree() []*diffview.Node { return diffview.Tree(d.Files) }

// compare lists the changed files.
func (p *reviewPage) compare() error {
	c, err := p.app.History.Compare(p.ctx, p.Report, p.SinceTree)
	if err == nil {
		p.Diff = reviewDiff{From: c.From, Total: len(c.Files), comparison: c}
	}
	return err
}

// describe makes the headers of the first files.
func (p *reviewPage) describe(limit int) error {
	c := p.Diff.comparison
	c.Files = c.Files[:min(len(c.Files), limit)]
	if err := c.MarkGenerated(p.ctx, p.Base.Tree); err != nil {
		return err
	}
	counts := map[string]repo.Change{}
	for _, change := range p.Candidate.Files {
		counts[change.Path] = change
	}
	notes := p.notes()
	for i, change := range c.Files {
		file := diffview.Describe(i, change, c.Redact)
		file.Notes = notes[file.Path]
		if count, known := counts[change.Path()]; known && !p.Since && !change.Renamed() {
			file.Added, file.Removed, file.Counted = count.Added, count.Removed, true
		}
		p.Diff.Files = append(p.Diff.Files, file)
	}
	return nil
}

// readFirstFiles reads what the page comes with. A diff that cannot be read must not hide the rest of the run.
func (p *reviewPage) readFirstFiles() {
	p.Diff.From = p.Base.Tree
	if p.Candidate == nil {
		return
	}
	err := p.compare()
	if err == nil {
		err = p.describe(firstFiles)
	}
	if first := slices.IndexFunc(p.Diff.Files, diffview.File.Open); err == nil && first >= 0 {
		file := &p.Diff.Files[first]
		file.Body, err = p.readPart(file, diffview.Part{Size: firstLines})
	}
	if err != nil {
		p.Diff.Missing = fault.From(err).Message
	}
}

// notes returns the findings and the surviving mutants, by their files.
func (p *reviewPage) notes() map[string][]diffview.Note {
	notes := map[string][]diffview.Note{}
	for i, finding := range p.Findings() {
		note := diffview.Note{
			Line: finding.Line, Tone: "warning", Label: finding.Severity, Message: finding.Message,
			ID: finding.ID, Index: i,
		}
		if finding.Blocks() {
			note.Tone = "bad"
		}
		name := path.Clean(finding.Path)
		notes[name] = append(notes[name], note)
	}
	for _, mutant := range p.Mutants {
		if mutant.Outcome == check.Survived {
			notes[mutant.Path] = append(notes[mutant.Path], diffview.Note{
				Line: mutant.Line, Tone: "warning", Mutant: true, Path: mutant.Path,
				Before: mutant.Before, After: mutant.After,
			})
		}
	}
	return notes
}

func (p *reviewPage) notesDigest() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, p.notes())))
}

// HasNewNotes reports whether the findings or mutants are no longer those that the diff on screen was drawn with.
func (p *reviewPage) HasNewNotes() bool {
	return p.Current && p.shownNotes != "" && p.shownNotes != p.notesDigest()
}

// readPart reads a part of a file's diff. It notes in the file if the content turns out to be generated.
func (p *reviewPage) readPart(file *diffview.File, part diffview.Part) (*diffview.Body, error) {
	c, change := p.Diff.comparison, p.Diff.comparison.Files[file.Index]
	var text strings.Builder
	if err := c.Patch(p.ctx, change, &text); err != nil {
		return nil, err
	}
	source := diffview.Source{File: *file, Patch: diffview.Own(*file, patch.Parse(text.String()))}
	if change.Old.Regular() {
		var err error
		if source.Text, err = c.Lines(p.ctx, change.New); err != nil {
			return nil, err
		}
	}
	body := source.Lay(part, diffview.NewHighlighter(colourTime))
	if part.Start == 0 {
		body.Pictures = imagesOf(change, func(side string, _ repo.FileVersion) diffview.Picture {
			return linkedPicture(p.Address("diff/image") + "&file=" + strconv.Itoa(file.Index) + "&side=" + side)
		})
		file.Added, file.Removed, file.Counted = body.Added, body.Removed, true
		foldIfGenerated(file, source)
	}
	return body, nil
}

// foldIfGenerated goes by the start of the new content. A notice that this change adds to an existing file does
// not count, or any edit could fold itself away.
func foldIfGenerated(file *diffview.File, source diffview.Source) {
	const enough = 4096
	var start []byte
	fresh := map[int]bool{}
	for _, line := range source.Patch {
		if line.New > enough || len(start) > enough {
			break
		}
		fresh[line.New] = line.Kind == patch.Added
		if file.Status == "added" && line.Kind == patch.Added {
			start = append(append(start, line.Text...), '\n')
		}
	}
	for i := 0; i < len(source.Text) && len(start) <= enough; i++ {
		if !fresh[i+1] {
			start = append(append(start, source.Text[i]...), '\n')
		}
	}
	if workspace.LooksGenerated(start) {
		file.Folded = cmp.Or(file.Folded, "looks generated")
	}
}

// openDiff returns the page that a request for a piece of its diff comes from.
func openDiff(r *request) (*reviewPage, error) {
	p, err := openReview(r, r.field("tree"))
	if err != nil {
		return nil, err
	}
	if p.Candidate == nil || r.field("tree") == "" {
		return nil, errNoSuchPage
	}
	if err := p.compare(); err != nil {
		return nil, err
	}
	if p.Diff.From != r.field("from") {
		return nil, fault.New(fault.WrongState, "the base of run %s has changed since this page was loaded", p.ID).
			Then("reload the page")
	}
	return p, nil
}

// openFile is openDiff for a request that names one of the files.
func openFile(r *request) (*reviewPage, *diffview.File, error) {
	p, err := openDiff(r)
	if err != nil {
		return nil, nil, err
	}
	c := p.Diff.comparison
	index, err := strconv.Atoi(r.field("file"))
	if err != nil || index < 0 || index >= len(c.Files) {
		return nil, nil, errNoSuchPage
	}
	file := diffview.Describe(index, c.Files[index], c.Redact)
	file.Notes = p.notes()[file.Path]
	return p, &file, nil
}

// number returns a parameter that is a line's number, or the distance between two. Anything else counts as 0.
func (r *request) number(name string) int {
	n, _ := strconv.ParseInt(r.field(name), 10, 32)
	return int(n)
}

func showAllFiles(r *request) error {
	p, err := openDiff(r)
	if err == nil {
		err = p.describe(p.Diff.Total)
	}
	if err != nil {
		return err
	}
	return r.fragment("review-all-files", p)
}

func showFilePart(r *request) error {
	p, file, err := openFile(r)
	if err == nil {
		file.Body, err = p.readPart(file, diffview.Part{Start: r.number("start"), Size: partLines})
	}
	if err != nil {
		return err
	}
	return r.fragment("review-file", drawnFile{File: file})
}

func showContext(r *request) error {
	p, file, err := openFile(r)
	if err != nil {
		return err
	}
	c := p.Diff.comparison
	source := diffview.Source{File: *file}
	if source.Text, err = c.Lines(r.ctx, c.Files[file.Index].New); err != nil {
		return err
	}
	gap := diffview.Gap{First: r.number("first"), Last: r.number("last"), Shift: r.number("shift")}
	size, how := contextLines, r.field("how")
	if how == "all" {
		size = 10 * partLines
	}
	file.Body = source.Reveal(gap, size, how == "up", diffview.NewHighlighter(colourTime))
	return r.fragment("review-body", drawnFile{File: file})
}

// A drawnFile is a file with what its templates must know of the page.
type drawnFile struct {
	*diffview.File
	Static bool
}

// DrawnFiles returns the files of the diff for their template.
func (p *reviewPage) DrawnFiles() []drawnFile {
	files := make([]drawnFile, len(p.Diff.Files))
	for i := range files {
		files[i] = drawnFile{File: &p.Diff.Files[i], Static: p.Static}
	}
	return files
}

// LaterFiles returns the files that the page did not come with.
func (p *reviewPage) LaterFiles() []drawnFile {
	files := p.DrawnFiles()
	return files[min(len(files), firstFiles):]
}
