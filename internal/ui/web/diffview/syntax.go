package diffview

import (
	"path"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"

	"github.com/landrail/landrail/internal/repo/patch"
)

// longLine is the length in bytes beyond which a line gets neither colours nor changed words.
const longLine = 1000

// A Highlighter gives syntax colours until its time is used up, and then leaves code plain. A nil one gives none.
type Highlighter struct {
	left   time.Duration
	lexers map[string]chroma.Lexer
}

// NewHighlighter returns a Highlighter that works for about this long in all.
func NewHighlighter(budget time.Duration) *Highlighter {
	return &Highlighter{left: budget, lexers: map[string]chroma.Lexer{}}
}

// tokens returns the coloured spans of each line. The old and the new lines are read as two texts, so that
// a comment or a string may span lines.
func (h *Highlighter) tokens(file string, lines []Line) [][]span {
	spans := make([][]span, len(lines))
	if h == nil || h.left <= 0 {
		return spans
	}
	deadline := time.Now().Add(h.left)
	defer func() { h.left = time.Until(deadline) }()
	name := path.Base(file)
	lexer, known := h.lexers[name]
	if !known {
		lexer = lexers.Match(name)
		h.lexers[name] = lexer
	}
	if lexer == nil {
		return spans
	}
	for _, other := range []patch.Kind{patch.Added, patch.Removed} {
		var side []int
		var text strings.Builder
		needed := other == patch.Removed
		for i, line := range lines {
			if line.Kind != other && len(line.Text) <= longLine && utf8.ValidString(line.Text) {
				side, needed = append(side, i), needed || line.Kind == patch.Removed
				text.WriteString(line.Text + "\n")
			}
		}
		if needed {
			for i, found := range lex(lexer, text.String(), deadline) {
				spans[side[i]] = found
			}
		}
	}
	return spans
}

// lex returns the spans of each whole line that it reached. Only offsets are taken from the lexer, never text.
func lex(lexer chroma.Lexer, text string, deadline time.Time) (lines [][]span) {
	defer func() { _ = recover() }() // chroma panics on a faulty rule, which costs only the colours
	tokens, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, text)
	if err != nil {
		return nil
	}
	var line []span
	at := 0
	for token := range tokens {
		var matches bool
		if text, matches = strings.CutPrefix(text, token.Value); !matches || time.Now().After(deadline) {
			break
		}
		class := tokenClass(token.Type)
		for piece := range strings.Lines(token.Value) {
			piece, ended := strings.CutSuffix(piece, "\n")
			if last := len(line) - 1; last >= 0 && line[last].end == at && line[last].class == class {
				line[last].end += len(piece)
			} else if class != "" {
				line = append(line, span{start: at, end: at + len(piece), class: class})
			}
			if at += len(piece); ended {
				lines, line, at = append(lines, line), nil, 0
			}
		}
	}
	return lines
}

// tokenClass sorts chroma's many types into the few that the style sheet colours.
func tokenClass(t chroma.TokenType) string {
	switch {
	case t == chroma.KeywordType, t == chroma.NameClass, t == chroma.NameBuiltin, t == chroma.NameAttribute:
		return "sx-type"
	case t.InCategory(chroma.Keyword), t == chroma.CommentPreproc, t == chroma.OperatorWord:
		return "sx-keyword"
	case t.InCategory(chroma.Comment):
		return "sx-comment"
	case t.InSubCategory(chroma.LiteralString):
		return "sx-string"
	case t.InSubCategory(chroma.LiteralNumber), t == chroma.NameConstant:
		return "sx-number"
	case t == chroma.NameFunction, t == chroma.NameTag, t == chroma.NameDecorator,
		t == chroma.GenericHeading, t == chroma.GenericSubheading:
		return "sx-name"
	}
	return ""
}
