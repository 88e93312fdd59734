package mutate

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check/source"
)

var (
	// Breaking these statements changes a log, a declaration or a tuning value, which no test should have to pin.
	inertStatement = lazyregexp.New(
		`^\s*(?:(?:import|package|using|use|extern|typedef|template|require|require_relative)\s|` +
			`from \S+ import\b|export (?:\*|\{|type\b)|(?:pub )?type \w+|[#@]\w+[^=]*$|#|if __name__\b|if TYPE_CHECKING\b|` +
			`set [-+]|(?:\w+[.:>-]+)*_?(?i:s?log|logger|logging|tracing|warnings)(?:\.|::|->)\w|` +
			`console\.(?:debug|info|warn|error|trace)|(?:debug|trace|info|warn|error|eprintln|dbg|debug_assert\w*)!|` +
			`assert\b|(?:\w+\.)?[sS]leep\()|(?:os\.Stderr|sys\.stderr|\(stderr|std::cerr|>&2)`,
	)
	functionHeader = lazyregexp.New(
		`^\s*(?:(?:export|default|async|pub(?:\(\w+\))?|const|unsafe|public|private|static)\s+)*` +
			`(?:func|def|fn|fun|function)\b|=>\s*\{\s*$|^\s*(?:[\w:<>*&\[\],]+\s+)*[\w:*]+\([^;]*\)[\w\s:<>\[\]]*\{`,
	)
	controlWord = lazyregexp.New(`^\s*(?:\}\s*)?(?:if|else|for|while|switch|catch|match)\b`)
	idleBody    = lazyregexp.New(
		`^(?:pass|\.\.\.|(?:return\s+)?(?:(?:0|0\.0|nil|null|None|undefined|false|False|""|''|\[\]|\{\}),?\s*)+;?)$`,
	)
)

// A line is one line of a file, without its line break.
type line struct {
	number, offset int
	text           string
	// code is as long as text, with spaces for comments and tests, and quotes for all the bytes of a string.
	code string
	// meaning is the text without comments, by which two versions are compared.
	meaning string
	// function is the number of the nearest line above that begins a function.
	function int
	// opens means that the line is a function's header, and first that the line of code before it is one.
	opens, first bool
	// continues means that the line is inside an expression which an earlier line began.
	continues bool
	inert     bool
}

// A bracket is one that is still open, with what is known of the line that opened it.
type bracket struct{ block, inert bool }

func linesOf(file source.File) (lines []line) {
	masked, offset := file.Masked(), 0
	var open []bracket
	var previous line
	for whole := range strings.Lines(file.Text) {
		text := strings.TrimRight(strings.TrimPrefix(whole, "\uFEFF"), "\r\n")
		l := line{number: len(lines) + 1, offset: offset + strings.Index(whole, text), text: text}
		offset += len(whole)
		l.function, l.first = previous.function, previous.opens
		if strings.TrimSpace(masked[l.offset:l.offset+len(text)]) != "" {
			l.read(file, masked)
			open = l.place(previous, open)
			previous = l
		}
		lines = append(lines, l)
	}
	return lines
}

// read sets the line's code and meaning.
func (l *line) read(file source.File, masked string) {
	code, meaning := []byte(masked[l.offset:l.offset+len(l.text)]), []byte(l.text)
	for i := range code {
		if file.KindAt(l.offset+i) == source.String {
			code[i] = '"'
		} else {
			meaning[i] = code[i]
		}
	}
	l.code, l.meaning = string(code), strings.Join(strings.Fields(string(meaning)), " ")
	if file.Language == "python" {
		l.meaning = l.text[:source.Indent(l.text)] + l.meaning
	}
}

// place finds the line's part in its statement and function. It returns the brackets that are open after it.
func (l *line) place(previous line, open []bracket) []bracket {
	if n := len(open); n > 0 && !open[n-1].block {
		l.continues, l.inert = true, open[n-1].inert
	}
	above := strings.TrimSuffix(strings.TrimSpace(previous.code), "++")
	if above != "" &&
		strings.ContainsAny(above[len(above)-1:], `\,=+&|.?>`) {
		l.continues = true
	}
	if len(l.code) <= maxLine {
		l.inert = l.inert || inertStatement().MatchString(l.code)
		l.opens = functionHeader().MatchString(l.code) && !controlWord().MatchString(l.code)
	}
	if l.opens {
		l.function = l.number
	}
	for _, c := range []byte(l.code) {
		switch c {
		case '(', '[', '{':
			open = append(open, bracket{block: c == '{', inert: l.inert})
		case ')', ']', '}':
			open = open[:max(0, len(open)-1)]
		}
	}
	return open
}

// stub reports whether the line is the whole body of a function that does nothing, or only returns an empty value.
func (l line) stub() bool {
	body := strings.TrimSpace(l.meaning)
	if !l.opens {
		return l.first && idleBody().MatchString(body)
	}
	_, body, braced := strings.Cut(body, "{")
	if !braced {
		body = l.meaning[strings.LastIndexByte(l.meaning, ':')+1:]
	}
	return idleBody().MatchString(strings.TrimSpace(strings.TrimSuffix(body, "}")))
}

// changedLines returns the indexes of the lines of now that have code which old lacks.
func changedLines(old, now []line) (changed []int) {
	joined := func(lines []line) (text []byte) {
		for _, l := range lines {
			text = append(append(text, l.meaning...), '\n')
		}
		return text
	}
	next := -1 // until the first hunk
	for row := range strings.Lines(string(diff.Diff("old", joined(old), "new", joined(now)))) {
		var oldStart, oldCount, start int
		switch {
		case row[0] == '@':
			if _, err := fmt.Sscanf(row, "@@ -%d,%d +%d", &oldStart, &oldCount, &start); err == nil {
				next = start - 1
			}
		case next < 0:
		case row[0] == '+' && now[next].code != "":
			changed = append(changed, next)
			next++
		case row[0] == '+', row[0] == ' ':
			next++
		}
	}
	return changed
}
