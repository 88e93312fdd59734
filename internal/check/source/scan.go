package source

import (
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// lookAhead bounds the opening of a literal, and a whole regular expression, in bytes.
const lookAhead = 400

var (
	rustCharacter = lazyregexp.New(`^'(\\[^\n][^'\n]{0,8}|[^\\'\n])'`)
	rustRaw       = lazyregexp.New(`^r(#*)"`)
	cRaw          = lazyregexp.New(`^R"(\w*)\(`)
	heredoc       = lazyregexp.New(`^<<(?:<|[-~]?)(?: ?['"\\](\w+)['"]?| ?([A-Z_]\w*))`)
	regexpLiteral = lazyregexp.New(`^/(\\.|\[(\\.|[^\]\\\n])*\]|[^/\\\[\n])+/`)
	yamlBlock     = lazyregexp.New(`^[|>][-+\d]*\r?\n`)
)

// A scanner finds the comments and strings of a text.
type scanner struct {
	language
	text              string
	kinds             []Kind
	comments, strings []Span
	previous          int // the offset just past the last byte that is neither space nor comment
}

func (s *scanner) scan() {
	for i := 0; i < len(s.text); {
		kind, end := Comment, s.commentEnd(i)
		if end > i {
			s.comments = append(s.comments, Span{i, end})
		} else if end = s.stringEnd(i); end > i {
			kind, s.strings = String, append(s.strings, Span{i, end})
		} else {
			kind, end = Code, i+1
			if s.text[i] == '\\' { // it escapes a quote or a comment's mark in a shell
				end = min(i+2, len(s.text))
			}
		}
		if kind != Comment && !isSpace(s.text[i]) {
			s.previous = end
		}
		for ; i < end; i++ {
			s.kinds[i] = kind
		}
	}
}

// commentEnd returns the end of the comment that starts at i, or i.
func (s *scanner) commentEnd(i int) int {
	rest := s.text[i:]
	if strings.HasPrefix(rest, s.line) {
		inWord := i > 0 && !isSpace(s.text[i-1]) && s.text[:i] != byteOrderMark
		if inWord && (s.spaced || s.text[i-1] == ':') { // an address in JSX is no comment
			return i
		}
		return lineEnd(s.text, i)
	}
	if !s.block || !strings.HasPrefix(rest, "/*") {
		return i
	}
	for depth, j := 1, 2; j+1 < len(rest); j++ {
		switch pair := rest[j : j+2]; {
		case pair == "*/" && depth == 1:
			return i + j + 2
		case pair == "*/":
			depth, j = depth-1, j+1
		case pair == "/*" && s.nested:
			depth, j = depth+1, j+1
		}
	}
	s.block = false // What never ends was no comment, and nothing after it is searched again.
	return i
}

// stringEnd returns the end of the literal that starts at i, or i.
func (s *scanner) stringEnd(i int) int {
	near := s.text[i:min(i+lookAhead, len(s.text))]
	switch c := near[0]; {
	case s.triple && (strings.HasPrefix(near, `"""`) || strings.HasPrefix(near, `'''`)):
		return s.closing(i+3, near[:3], true)
	case strings.IndexByte(s.long, c) >= 0:
		return s.closing(i+1, near[:1], true)
	case strings.IndexByte(s.quotes, c) >= 0:
		return s.closing(i+1, near[:1], false)
	case c == '\'' && s.name == "rust": // otherwise it is a lifetime
		return i + len(rustCharacter().FindString(near))
	case c == 'r' && s.name == "rust" && len(near) > 1 && (near[1] == '#' || near[1] == '"'):
		if open := rustRaw().FindStringSubmatch(near); open != nil {
			return s.past(i+len(open[0]), `"`+open[1])
		}
	case c == 'R' && s.name == "c":
		if open := cRaw().FindStringSubmatch(near); open != nil {
			return s.past(i+len(open[0]), ")"+open[1]+`"`)
		}
	case c == '<' && s.heredocs:
		if open := heredoc().FindStringSubmatch(near); open != nil {
			return s.heredocEnd(i, open[1]+open[2])
		}
	case c == '/' && s.regexps && s.expectsValue():
		return i + len(regexpLiteral().FindString(near))
	case (c == '|' || c == '>') && s.name == "yaml" && yamlBlock().MatchString(near):
		return s.indentedEnd(i)
	}
	return i
}

func (s *scanner) expectsValue() bool {
	before := s.text[:s.previous]
	return before == "" || strings.IndexByte("(,=:[!&|?{;~>", before[len(before)-1]) >= 0 ||
		strings.HasSuffix(before, "return")
}

// closing returns the end of a string. One that is not closed takes the rest of its line or of the text.
func (s *scanner) closing(from int, quote string, spansLines bool) int {
	for i := from; i < len(s.text); i++ {
		switch {
		case strings.HasPrefix(s.text[i:], quote):
			return i + len(quote)
		case s.text[i] == '\\' && !strings.Contains(s.raw, quote[:1]):
			i++
		case s.text[i] == '\n' && !spansLines:
			return i
		}
	}
	return len(s.text)
}

func (s *scanner) past(from int, end string) int {
	if n := strings.Index(s.text[from:], end); n >= 0 {
		return from + n + len(end)
	}
	return len(s.text)
}

func (s *scanner) heredocEnd(from int, word string) int {
	end := lineEnd(s.text, from)
	for end < len(s.text) {
		start := end + 1
		if end = lineEnd(s.text, start); strings.Trim(s.text[start:end], " \t\r;,)") == word {
			break
		}
	}
	return end
}

// indentedEnd returns the end of the lines that are indented more than the one at from.
func (s *scanner) indentedEnd(from int) int {
	depth, end := Indent(s.text[lineStart(s.text, from):]), lineEnd(s.text, from)
	for at := end; at < len(s.text); {
		line := s.text[at+1 : lineEnd(s.text, at+1)]
		if at += 1 + len(line); strings.TrimSpace(line) == "" {
			continue
		}
		if Indent(line) <= depth {
			break
		}
		end = at
	}
	return end
}

// Indent returns the number of spaces and tabs that a line starts with.
func Indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
