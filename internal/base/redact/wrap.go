package redact

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// wrapWidth is the narrowest line that a base64 tool writes; 64 and 76 are usual.
	wrapWidth = 60
	// wrapContext is how much earlier text it takes to recognise a fold.
	wrapContext = wrapWidth + len(`\r\n`)
)

// lineBreaks end a line of base64, as printed or inside a JSON string.
var lineBreaks = []string{"\n", "\r\n", `\n`, `\r\n`}

var inBase64 = func() (table [256]bool) {
	for _, c := range []byte(alphanumerics + "+/-_") {
		table[c] = true
	}
	return table
}()

// findWrapped finds what find does, and also a match that is wrapped over lines of base64.
func (x *index) findWrapped(text string, from int, final bool) (spans []span, undecided int) {
	spans, undecided = x.find(text, from, final)
	folds := findFolds(text, final)
	if len(folds) == 0 {
		return spans, undecided
	}
	var joined strings.Builder
	at := make([]int, len(folds)) // where each fold was, in joined
	next, joinedFrom := 0, from
	for i, fold := range folds {
		joined.WriteString(text[next:fold.start])
		at[i], next = joined.Len(), fold.end
		joinedFrom -= min(fold.end, from) - min(fold.start, from)
	}
	joined.WriteString(text[next:])
	original := func(offset int) int {
		if after, _ := slices.BinarySearch(at, offset+1); after > 0 {
			return folds[after-1].end + offset - at[after-1]
		}
		return offset
	}
	folded, pending := x.find(joined.String(), joinedFrom, final)
	for _, s := range folded {
		spans = append(spans, span{start: original(s.start), end: original(s.end-1) + 1})
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return spans, min(undecided, original(pending))
}

// findFolds returns the line breaks that follow a full line of base64. Unless
// the text is final, the start of a break at its very end counts as one.
func findFolds(text string, final bool) (folds []span) {
	run := 0
	for i := range len(text) {
		if inBase64[text[i]] {
			run++
			continue
		}
		if run >= wrapWidth {
			for _, lineBreak := range lineBreaks {
				if strings.HasPrefix(text[i:], lineBreak) || !final && strings.HasPrefix(lineBreak, text[i:]) {
					folds = append(folds, span{start: i, end: min(i+len(lineBreak), len(text))})
					break
				}
			}
		}
		run = 0
	}
	return folds
}
