package runview

import (
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/base/safetext"
)

const tabStop = 4

// A style uses only the terminal's own palette, so it suits light and dark themes.
type style struct {
	colour                       ansi.Color
	bold, faint, italic, reverse bool
}

var (
	bold   = style{bold: true}
	faint  = style{faint: true}
	red    = style{colour: ansi.Red}
	green  = style{colour: ansi.Green}
	yellow = style{colour: ansi.Yellow}
	cyan   = style{colour: ansi.Cyan}
)

func (s style) strong() style {
	s.bold = true
	return s
}

func (s style) paint(text string) string {
	var codes ansi.Style
	if s.colour != nil {
		codes = codes.ForegroundColor(s.colour)
	}
	if s.bold {
		codes = codes.Bold()
	}
	if s.faint {
		codes = codes.Faint()
	}
	if s.italic {
		codes = codes.Italic(true)
	}
	if s.reverse {
		codes = codes.Reverse(true)
	}
	return codes.Styled(text)
}

// A span is text in one style. It holds no control character.
type span struct {
	text  string
	style style
}

// A line is one line of the screen.
type line []span

func (l line) width() (cells int) {
	for _, s := range l {
		cells += ansi.StringWidth(s.text)
	}
	return cells
}

// cut ends the line with an ellipsis if it is wider than width.
func (l line) cut(width int) line {
	if l.width() <= width {
		return l
	}
	var kept line
	for _, s := range l {
		cells := ansi.StringWidth(s.text)
		if cells >= width {
			return append(kept, span{text: ansi.Truncate(s.text+"…", width, "…"), style: s.style})
		}
		kept, width = append(kept, s), width-cells
	}
	return kept
}

// pad makes the line exactly width wide.
func (l line) pad(width int) line {
	l = l.cut(width)
	return append(slices.Clip(l), blank(width-l.width()))
}

func (l line) render(colour bool) string {
	var out strings.Builder
	for _, s := range l {
		if colour && s.style != (style{}) {
			s.text = s.style.paint(s.text)
		}
		out.WriteString(s.text)
	}
	return out.String()
}

func blank(cells int) span { return span{text: strings.Repeat(" ", max(0, cells))} }

// fold breaks a line wherever it fills the width, and expands its tabs.
func (l line) fold(width int) []line {
	var (
		lines        = []line{nil}
		used, column int
		piece        strings.Builder
	)
	for _, s := range l {
		flush := func() {
			lines[len(lines)-1] = append(lines[len(lines)-1], span{text: piece.String(), style: s.style})
			piece.Reset()
		}
		for rest := s.text; rest != ""; {
			cluster, cells := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
			rest = rest[len(cluster):]
			if cluster == "\t" {
				cells = min(tabStop-column%tabStop, width)
				cluster = blank(cells).text
			}
			if used+cells > width && used > 0 {
				flush()
				lines, used = append(lines, nil), 0
			}
			piece.WriteString(cluster)
			used, column = used+cells, column+cells
		}
		flush()
	}
	return lines
}

// reveal spells out control and invisible characters, so that code hides nothing.
func reveal(text string) string {
	var out strings.Builder
	w := safetext.Visible(&out)
	_, _ = io.WriteString(w, text) // a Builder cannot fail
	_ = w.Close()
	return strings.ReplaceAll(out.String(), "\n", `\n`)
}

// revealName is reveal for a path.
func revealName(path string) string { return strings.ReplaceAll(reveal(path), "\t", `\t`) }
