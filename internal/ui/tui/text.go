package tui

import (
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/run"
)

// Bubble Tea drops the colours where they are not wanted, so none carries a meaning alone.
func paint(colour ansi.BasicColor, s string) string {
	return ansi.Style{}.ForegroundColor(colour).Styled(s)
}
func bold(s string) string    { return ansi.Style{}.Bold().Styled(s) }
func faint(s string) string   { return ansi.Style{}.Faint().Styled(s) }
func reverse(s string) string { return ansi.Style{}.Reverse(true).Styled(s) }

func kindColour(kind string) ansi.BasicColor {
	switch kind {
	case string(inbox.Candidate),
		string(inbox.Landing),
		string(run.StatusReady),
		string(run.StatusAccepted),
		string(run.StatusLanded),
		"answered":
		return ansi.Green
	case string(inbox.Failure), string(run.StatusFailed), string(run.StatusRejected):
		return ansi.Red
	case string(inbox.Mail), string(inbox.Memory), string(run.StatusRunning), string(run.StatusQueued):
		return ansi.Cyan
	}
	return ansi.Yellow
}

// fit cuts or pads safe text to exactly width cells.
func fit(s string, width int) string {
	if width <= 0 {
		return ""
	}
	s = ansi.Truncate(s, width, "…")
	return s + strings.Repeat(" ", max(0, width-ansi.StringWidth(s)))
}

// wrap makes anyone's text safe, and breaks it into lines. Unlike ansi.Wrap it
// does not break at a hyphen, which would split the flag of a command.
func wrap(s string, width int) (lines []string) {
	width = max(width, 2)
	s = strings.ReplaceAll(strings.TrimSpace(safetext.Text(s)), "\t", "    ")
	for paragraph := range strings.SplitSeq(s, "\n") {
		line := ""
		for word := range strings.SplitAfterSeq(paragraph, " ") {
			switch bare := strings.TrimSuffix(word, " "); {
			case ansi.StringWidth(line+bare) <= width:
				line += word
			case ansi.StringWidth(bare) <= width/2:
				lines, line = append(lines, strings.TrimRight(line, " ")), word
			default:
				parts := strings.Split(ansi.Hardwrap(line+bare, width, true), "\n")
				lines, line = append(lines, parts[:len(parts)-1]...), parts[len(parts)-1]+word[len(bare):]
			}
		}
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return lines
}

// labelWidth is the column at which a sheet's text starts.
const labelWidth = 10

// A sheet is labelled lines of one width. Its methods neutralise the text that they are given.
type sheet struct {
	width int
	lines []string
}

func (s *sheet) add(label, margin string, lines []string) {
	for _, line := range lines {
		s.lines = append(s.lines, " "+fit(label, labelWidth-1)+margin+line)
		label = ""
	}
}

func (s *sheet) field(label, text string) {
	s.add(faint(label), "", wrap(safetext.Line(text), s.width-labelWidth-1))
}

func (s *sheet) alert(colour ansi.BasicColor, label, text string) {
	s.add(bold(paint(colour, label)), "", wrap(safetext.Line(text), s.width-labelWidth-1))
}

// quote adds someone else's lines, marked so that none can pass for ours.
func (s *sheet) quote(label, text string) {
	if strings.TrimSpace(text) != "" {
		s.add(faint(label), faint("│ "), wrap(text, s.width-labelWidth-3))
	}
}

// exact quotes what a person is to allow, with every space kept and every hidden character spelled out.
func (s *sheet) exact(label, text string) {
	if text == "" {
		return
	}
	var shown strings.Builder
	w := safetext.Visible(&shown)
	_, _ = io.WriteString(w, strings.TrimRight(text, "\n")) // a Builder cannot fail
	_ = w.Close()
	broken := ansi.Hardwrap(strings.ReplaceAll(shown.String(), "\t", `\t`), max(s.width-labelWidth-3, 2), true)
	s.add(faint(label), faint("│ "), strings.Split(broken, "\n"))
}
