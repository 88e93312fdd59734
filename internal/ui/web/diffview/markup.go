package diffview

import (
	"html/template"
	"strings"

	"github.com/landrail/landrail/internal/base/safetext"
)

// Visible spells out the characters that would hide or reorder code.
func Visible(text string) string {
	if !strings.ContainsFunc(text, unusual) {
		return text
	}
	var shown strings.Builder
	out := safetext.Visible(&shown)
	_, _ = out.Write([]byte(text)) // a Builder never fails
	_ = out.Close()
	return shown.String()
}

func unusual(r rune) bool { return r < ' ' && r != '\t' || r > '~' }

// markUp returns a line as HTML. Both lists of spans are in order, and begin and end between characters.
func markUp(text string, tokens, words []span) template.HTML {
	var out strings.Builder
	at := 0
	for _, changed := range words {
		if changed.start == changed.end {
			continue
		}
		writeColoured(&out, text, span{start: at, end: changed.start}, tokens)
		out.WriteString("<mark>")
		writeColoured(&out, text, changed, tokens)
		out.WriteString("</mark>")
		at = changed.end
	}
	writeColoured(&out, text, span{start: at, end: len(text)}, tokens)
	return template.HTML(out.String()) //nolint:gosec // writeText escapes all of the line
}

func writeColoured(out *strings.Builder, text string, part span, tokens []span) {
	for _, token := range tokens {
		start, end := max(token.start, part.start), min(token.end, part.end)
		if start >= end {
			continue
		}
		writeText(out, text[part.start:start])
		out.WriteString(`<span class="` + token.class + `">`)
		writeText(out, text[start:end])
		out.WriteString("</span>")
		part.start = end
	}
	writeText(out, text[part.start:part.end])
}

// writeText escapes text. A character that is spelled out gets a frame, so that it differs from the same escape typed.
func writeText(out *strings.Builder, text string) {
	if Visible(text) == text {
		out.WriteString(template.HTMLEscapeString(text))
		return
	}
	const mostFrames = 100 // beyond these a line would cost far more than its length
	frames := 0
	for character := range strings.SplitSeq(text, "") {
		text = text[len(character):]
		shown := Visible(character)
		if shown == character {
			out.WriteString(template.HTMLEscapeString(shown))
			continue
		}
		out.WriteString(`<span class="unseen">` + shown + "</span>")
		if frames++; frames == mostFrames {
			out.WriteString(template.HTMLEscapeString(Visible(text)))
			return
		}
	}
}

// VisibleName is Visible for a text that must stay on one line, such as a path.
func VisibleName(text string) string { return strings.ReplaceAll(Visible(text), "\n", `\n`) }
