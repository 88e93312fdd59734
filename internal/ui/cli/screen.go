package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
)

// labelWidth is the column at which a labelled line's text starts.
const labelWidth = report.LabelWidth + 1

// A screen is stdout or stderr. Its methods neutralise all text that they
// print; only a styled value may hold an escape sequence.
type screen struct {
	io.Writer
	terminal *os.File // nil unless it is one
	colour   bool
}

// styled is text that is already safe, with or without colour.
type styled string

func newScreen(w io.Writer, env proc.Env) *screen {
	s := &screen{Writer: w}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		s.terminal, s.colour = file, env.Get("NO_COLOR") == "" && env.Get("TERM") != "dumb"
	}
	return s
}

func (s *screen) paint(colour ansi.BasicColor, text string) styled {
	text = oneLine(text)
	if s.colour {
		text = ansi.Style{}.ForegroundColor(colour).Styled(text)
	}
	return styled(text)
}

// line prints one line. No argument can break it or start another.
func (s *screen) line(format string, args ...any) {
	for i, arg := range args {
		switch arg.(type) {
		case styled, int, float64:
		default:
			args[i] = oneLine(fmt.Sprint(arg))
		}
	}
	fmt.Fprintln(s, strings.TrimRight(fmt.Sprintf(format, args...), " "))
}

// field prints a line under a label, which may be "".
func (s *screen) field(label, format string, args ...any) {
	s.line(fmt.Sprintf("%-*s", labelWidth, label)+format, args...)
}

// quote prints someone else's lines, marked so that none can pass for ours.
func (s *screen) quote(text string) {
	for line := range strings.Lines(strings.TrimSpace(safetext.Text(text))) {
		fmt.Fprintf(s, "%*s│ %s\n", labelWidth, "", strings.TrimRight(line, "\n"))
	}
}

// table prints rows in aligned columns.
func (s *screen) table(rows [][]string) {
	columns := tabwriter.NewWriter(s, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = oneLine(cell)
		}
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	_ = columns.Flush() // it fails only if the output is closed
}

func (s *screen) width() int {
	if s.terminal != nil {
		if width, _, err := term.GetSize(int(s.terminal.Fd())); err == nil && width > 0 {
			return width
		}
	}
	return 80
}

func oneLine(text string) string { return safetext.Line(text) }

// printJSON writes the invocation's one object. Characters that a terminal
// would act on are written as escapes, which means the same to a parser.
func (s *session) printJSON(value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	var safe strings.Builder
	for _, r := range encoded.String() {
		if r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := io.WriteString(s.stdout, safe.String())
	return err
}

// An outcome starts every JSON object but a run's.
type outcome struct {
	OK bool `json:"ok"`
	*fault.Error
}

var success = outcome{OK: true}

// outcomeOf sets the exit status for why, which may be nil.
func (s *session) outcomeOf(why *fault.Error) outcome {
	if why != nil {
		s.exit = why.Code.Exit()
	}
	return outcome{OK: why == nil, Error: why}
}

func (s *session) printFault(why *fault.Error) {
	if why.Next == "" {
		why = fault.New(why.Code, "%w", why).Then("fix that, and run the command again")
	}
	if s.json {
		_ = s.printJSON(outcome{Error: why}) // if stdout is closed, the error cannot be reported
		return
	}
	first, rest, _ := strings.Cut(strings.TrimSpace(why.Message), "\n")
	s.stderr.line("%s %s", s.stderr.paint(ansi.Red, "landrail: "+string(why.Code)+":"), first)
	s.stderr.quote(rest)
	s.stderr.line("next: %s", why.Next)
}
