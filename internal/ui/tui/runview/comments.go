package runview

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/review"
	"github.com/landrail/landrail/internal/base/safetext"
)

// readComments reads the comments as they lie on the diff that is on screen.
func (m *Model) readComments() tea.Cmd {
	trees := m.trees()
	return read(m, commentsRead, func(a *app.App) (review.Sheet, error) {
		return a.Review.Sheet(m.ctx, m.id, review.Trees{From: trees.from, To: trees.to})
	}, func(sheet review.Sheet, err error) tea.Cmd {
		if err != nil {
			m.notice = "could not read the comments: " + err.Error()
			return nil
		}
		m.sheet = sheet
		if m.diff != nil && len(m.comments())+len(m.diff.comments) > 0 {
			m.showPatch(m.diff.patch)
		}
		return nil
	})
}

// comments are those that were placed on the trees on screen.
func (m *Model) comments() []review.Placed {
	if m.trees() != (treePair{from: m.sheet.Trees.From, to: m.sheet.Trees.To}) {
		return nil
	}
	return m.sheet.Comments
}

// Unsent counts the run's drafts.
func (m *Model) Unsent() int { return m.run.unsent }

// withComments puts each comment under its last line, or else under its file's heading or at the very top.
func (d *diff) withComments(comments []review.Placed) *diff {
	if len(comments) == 0 {
		return d
	}
	d.comments = comments
	under := map[int][]row{}
	for i, comment := range comments {
		at, note := d.rowOf(comment.Now), row{kind: commentRow, file: -1, number: i}
		if at >= 0 {
			note.file = d.all[at].file
		}
		under[at] = append(under[at], note)
	}
	all := slices.Clone(under[-1])
	for i, r := range d.all {
		all = append(append(all, r), under[i]...)
	}
	d.all = all
	return d
}

func (d *diff) rowOf(place review.Place) int {
	at := -1
	file := slices.IndexFunc(d.files, func(f file) bool { return f.path == place.Path })
	for i, r := range d.all {
		if file >= 0 && r.file == file && (r.kind == fileRow || place.End > 0 && r.on(place.Side) == place.End) {
			at = i
		}
	}
	return at
}

// on returns the row's line number on one side, or 0 if it is no line of that side.
func (r row) on(side review.Side) int {
	switch {
	case side == review.Old:
		return r.old
	case r.kind == added, r.kind == unchanged:
		return r.number
	}
	return 0
}

func drawComment(comment review.Placed, digits, width int) (lines []line) {
	colour, label := cyan, "draft"
	if comment.Outcome != nil {
		colour, label = faint, "sent"
	} else if comment.Outdated {
		colour, label = yellow, "outdated draft"
	}
	bar := line{blank(digits - 1), {text: "┃ ", style: colour}}
	add := func(text string, look style) {
		for text := range strings.SplitSeq(safetext.Text(text), "\n") {
			words := span{text: strings.ReplaceAll(text, "\t", " "), style: look}
			lines = append(lines, paragraph{lead: bar, hang: bar, span: words}.draw(width)...)
		}
	}
	add(label+" on "+comment.Where, colour.strong())
	if comment.Outdated || comment.IsTick() || comment.Place.Kind == review.OnStep {
		add("> "+strings.Join(comment.Quote, "\n> "), faint)
	}
	if comment.Text != "" {
		add(comment.Text, style{})
	}
	if outcome := comment.Outcome; outcome != nil {
		add(strings.Join(append([]string{outcome.Text}, outcome.Lines...), "\n"), faint)
	}
	return lines
}
