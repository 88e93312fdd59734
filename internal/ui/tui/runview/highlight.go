package runview

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// keywords are those that the common languages share, more or less.
const keywords = " as async await break case catch class const continue def default defer do done elif else end" +
	" enum esac except export extends false False fi finally fn for from func function go if impl" +
	" import in interface lambda let match mut new nil None null package private pub public raise" +
	" range return select static struct switch then throw trait true True try type use var void while" +
	" with yield "

// commentMark returns what starts a comment in a file, or "" if it is no known kind of code.
func commentMark(name string) string {
	switch path.Ext(name) {
	case ".go",
		".c",
		".h",
		".cc",
		".cpp",
		".hpp",
		".cs",
		".java",
		".kt",
		".scala",
		".swift",
		".rs",
		".zig",
		".dart",
		".php",
		".proto",
		".js",
		".jsx",
		".mjs",
		".cjs",
		".ts",
		".tsx",
		".json":
		return "//"
	case ".py", ".rb", ".sh", ".bash", ".pl", ".ex", ".exs", ".tf", ".toml", ".yaml", ".yml":
		return "#"
	case ".sql", ".lua", ".hs":
		return "--"
	}
	return ""
}

// highlight styles one line of code by itself. So the inside of a comment or
// string of several lines passes for code, and nothing is ever dimmed.
func highlight(r row, name string) line {
	base := [...]style{unchanged: {}, added: green, removed: red}[r.kind]
	text := reveal(r.text)
	styled := line{{text: text, style: base}}
	if mark := commentMark(name); mark != "" && !r.continued {
		styled = nil
		for rest := text; rest != ""; {
			token := nextToken(rest, mark, base)
			if r.kind != added { // only new code gets a second colour
				token.style.colour = base.colour
			}
			styled, rest = append(styled, token), rest[len(token.text):]
		}
	}
	if r.other == "" {
		return styled
	}
	from, to := difference(text, reveal(r.other))
	return styled.emphasise(from, to, base)
}

func nextToken(text, commentMark string, s style) span {
	first, _ := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	size := len(first)
	switch word := len(text) - len(strings.TrimLeftFunc(text, inWord)); {
	case strings.HasPrefix(text, commentMark):
		size, s.italic = len(text), true
	case first == `"`, first == "'", first == "`":
		if end := closingQuote(text); end > 0 {
			size, s.colour = end+1, ansi.Cyan
		}
	case word >= size && '0' <= text[0] && text[0] <= '9':
		size, s.colour = word, ansi.Cyan
	case word >= size:
		size, s.bold = word, strings.Contains(keywords, " "+text[:word]+" ")
	}
	return span{text: text[:size], style: s}
}

func inWord(r rune) bool {
	return r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

func closingQuote(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case text[0]:
			return i
		case '\\':
			i++
		}
	}
	return -1
}

// difference returns the bytes of text, in whole words, that lie between the
// start and the end that it shares with other. It is empty if they share little.
func difference(text, other string) (from, to int) {
	shorter, tail := min(len(text), len(other)), 0
	for from < shorter && text[from] == other[from] {
		from++
	}
	for tail < shorter-from && text[len(text)-1-tail] == other[len(other)-1-tail] {
		tail++
	}
	joined := func(b byte) bool { return b >= utf8.RuneSelf || inWord(rune(b)) }
	within := func(i int) bool {
		return i > 0 && i < len(text) && (text[i] >= utf8.RuneSelf || joined(text[i-1]) && joined(text[i]))
	}
	for to = len(text) - tail; within(to); {
		to++
	}
	for within(from) {
		from--
	}
	if shared := strings.TrimSpace(text[:from] + text[to:]); len(shared)*2 < to-from {
		return 0, 0
	}
	return from, to
}

// emphasise reverses a range of the line's bytes.
func (l line) emphasise(from, to int, s style) line {
	s.reverse = true
	var out line
	for _, old := range l {
		a, b := min(max(from, 0), len(old.text)), min(max(to, 0), len(old.text))
		out = append(
			out,
			span{text: old.text[:a], style: old.style},
			span{text: old.text[a:b], style: s},
			span{text: old.text[b:], style: old.style},
		)
		from, to = from-len(old.text), to-len(old.text)
	}
	return slices.DeleteFunc(out, func(s span) bool { return s.text == "" })
}
