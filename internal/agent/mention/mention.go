// Package mention finds the @path imports in agents' instruction files.
package mention

import (
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

var (
	// fenceLine matches a line that may open or close a fenced block, also in a quotation or a list.
	fenceLine = lazyregexp.New("^(?:[ \t>]|[-+*][ \t]|[0-9]+[.)][ \t])*(```+|~~~+)(.*)$")
	listItem  = lazyregexp.New(`^[ \t>]*([-+*]|[0-9]+[.)])[ \t]`)
	// atPath matches @path at the start of a word. A backslash keeps a space in the path.
	atPath = lazyregexp.New(`(?:^|\s)[*_(\[>]*@((?:\\ |[^\s\\\x00])+)`)
)

// A Mention is one @path in a text.
type Mention struct {
	// At is the offset of the @.
	At int
	// Path is the rest of the word, with its spaces unescaped.
	Path string
}

// Find lists the mentions in Markdown text. Code and HTML comments have none.
func Find(text string) (found []Mention) {
	if !strings.Contains(text, "@") {
		return nil
	}
	prose := withoutSpans(withoutCodeBlocks(text)) // every byte stays at its offset
	for _, match := range atPath().FindAllStringSubmatchIndex(prose, -1) {
		found = append(found, Mention{At: match[2] - 1, Path: strings.ReplaceAll(prose[match[2]:match[3]], `\ `, " ")})
	}
	return found
}

// Bare returns the path without the #section or the sentence's punctuation that may follow it.
func (m Mention) Bare() string {
	bare, _, _ := strings.Cut(m.Path, "#")
	bare, _, _ = strings.Cut(bare, "](")
	return strings.TrimRight(bare, `.,;:!?)]*_"'`)
}

// withoutCodeBlocks turns fenced and indented code into line breaks, and starts a paragraph at each list item.
func withoutCodeBlocks(text string) string {
	var prose strings.Builder
	var fence string // that opened the present block
	inParagraph, inList := false, false
	for line := range strings.SplitSeq(text, "\n") {
		length := len(line)
		mark, blank := fenceLine().FindStringSubmatch(line), strings.TrimSpace(line) == ""
		indented := strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")
		switch {
		case fence != "":
			if mark != nil && strings.HasPrefix(mark[1], fence) && strings.TrimSpace(mark[2]) == "" {
				fence = ""
			}
			line = ""
		case blank, indented && !inParagraph && !inList:
			line = ""
		case mark != nil && (mark[1][0] == '~' || !strings.Contains(mark[2], "`")):
			fence, line = mark[1], ""
		case listItem().MatchString(line):
			inList, line = true, "\n"+line[1:]
		case !inParagraph && line[0] != ' ' && line[0] != '\t':
			inList = false
		}
		inParagraph = line != "" && line[0] != '#'
		prose.WriteString(line + strings.Repeat("\n", length-len(line)+1))
	}
	return prose.String()
}

// withoutSpans puts a NUL, which no text holds, and spaces for each code span and HTML comment.
func withoutSpans(text string) string {
	var prose strings.Builder
	commentsClose := true
	for text != "" {
		length, skipped := 1, false
		switch {
		case strings.HasPrefix(text, "\\`"), strings.HasPrefix(text, `\\`):
			length = 2
		case text[0] == '`':
			length, skipped = codeSpan(text)
		case commentsClose && strings.HasPrefix(text, "<!--"):
			end := strings.Index(text, "-->")
			commentsClose = end >= 0
			if commentsClose {
				length, skipped = end+len("-->"), true
			}
		}
		if skipped {
			prose.WriteString("\x00" + strings.Repeat(" ", length-1))
		} else {
			prose.WriteString(text[:length])
		}
		text = text[length:]
	}
	return prose.String()
}

// codeSpan measures the span that text starts with: up to as many backticks
// again, in the same paragraph. Where there is none, it measures the backticks.
func codeSpan(text string) (length int, closed bool) {
	ticks := func(at int) int { return len(text) - at - len(strings.TrimLeft(text[at:], "`")) }
	opening := ticks(0)
	for at := opening; at < len(text) && !strings.HasPrefix(text[at:], "\n\n"); {
		run := ticks(at)
		if run == opening {
			return at + run, true
		}
		at += max(1, run)
	}
	return opening, false
}
