package diffview

import (
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/repo/patch"
)

// A span is some bytes of a line.
type span struct {
	start, end int
	class      string
}

var word = lazyregexp.New(`(?s)[\pL\pN\pM_]+|[ \t]+|.`)

// changedWords pairs the first removed line of a block with its first added one, and so on, as the split view
// does. It returns the words that differ, for each line.
func changedWords(lines []Line) [][]span {
	spans := make([][]span, len(lines))
	removed := 0
	for removed < len(lines) && lines[removed].Kind == patch.Removed {
		removed++
	}
	for i := range min(removed, len(lines)-removed) {
		spans[i], spans[removed+i] = compareWords(lines[i].Text, lines[removed+i].Text)
	}
	return spans
}

// compareWords marks nothing in two lines that have little in common, where marks would only be noise.
func compareWords(before, after string) (removed, added []span) {
	if max(len(before), len(after)) > longLine {
		return nil, nil
	}
	oldWords, newWords := word().FindAllString(before, -1), word().FindAllString(after, -1)
	kept := len(strings.TrimSpace(before))
	for _, edit := range lcs.DiffLines(oldWords, newWords) {
		gone := spanOf(oldWords, edit.Start, edit.End)
		kept -= len(strings.TrimSpace(before[gone.start:gone.end]))
		removed, added = append(removed, gone), append(added, spanOf(newWords, edit.ReplStart, edit.ReplEnd))
	}
	if 3*kept < min(len(strings.TrimSpace(before)), len(strings.TrimSpace(after))) {
		return nil, nil
	}
	return removed, added
}

func spanOf(words []string, first, end int) (s span) {
	for i, text := range words[:end] {
		if s.end += len(text); i < first {
			s.start = s.end
		}
	}
	return s
}
