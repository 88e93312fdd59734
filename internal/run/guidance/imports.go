package guidance

import (
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

var (
	// fenceLine matches a line that may open or close a fenced block, also in a quotation or a list.
	fenceLine = lazyregexp.New("^(?:[ \t>]|[-+*][ \t]|[0-9]+[.)][ \t])*(```+|~~~+)(.*)$")
	listItem  = lazyregexp.New(`^[ \t>]*([-+*]|[0-9]+[.)])[ \t]`)
	// mention matches @path at the start of a word. A backslash keeps a space in the path.
	mention = lazyregexp.New(`(?:^|\s)[*_(\[>]*@((?:\\ |[^\s\\\x00])+)`)
)

// importsOf lists the paths that Markdown text imports with @path, as they are
// written. Code and HTML comments import nothing.
func importsOf(text string) (paths []string) {
	if !strings.Contains(text, "@") {
		return nil
	}
	for _, match := range mention().FindAllStringSubmatch(withoutSpans(withoutCodeBlocks(text)), -1) {
		paths = append(paths, strings.ReplaceAll(match[1], `\ `, " "))
	}
	return paths
}

// withoutCodeBlocks empties the lines of fenced and indented code, and starts a paragraph at each list item.
func withoutCodeBlocks(text string) string {
	var prose strings.Builder
	var fence string // that opened the present block
	inParagraph, inList := false, false
	for line := range strings.SplitSeq(text, "\n") {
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
			inList, line = true, "\n"+line
		case !inParagraph && line[0] != ' ' && line[0] != '\t':
			inList = false
		}
		inParagraph = line != "" && line[0] != '#'
		prose.WriteString(line + "\n")
	}
	return prose.String()
}

// withoutSpans puts a NUL, which no text holds, for each code span and HTML comment.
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
			prose.WriteString("\x00 ")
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

// importTargets lists the files that an import may mean, the likeliest first:
// a sentence's punctuation or a #section may follow the path. An import from
// the home folder or by an absolute path means none.
func importTargets(written string, dirs ...string) (targets []string) {
	if strings.HasPrefix(written, "/") || strings.HasPrefix(written, "~") {
		return nil
	}
	bare, _, _ := strings.Cut(written, "#")
	bare, _, _ = strings.Cut(bare, "](")
	for _, dir := range dirs {
		for _, name := range []string{written, strings.TrimRight(bare, `.,;:!?)]*_"'`)} {
			if target := path.Join(dir, name); name != "" && !slices.Contains(targets, target) {
				targets = append(targets, target)
			}
		}
	}
	return targets
}
