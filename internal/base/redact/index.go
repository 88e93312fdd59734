package redact

import (
	"math/bits"
	"slices"
	"strings"
)

// An index finds any of many strings, each of at least MinLength bytes. A
// one-bit filter on their first eight bytes rules out nearly every position,
// so the number of strings hardly affects the speed.
type index struct {
	forms  []string // sorted
	parent []int    // for each form, the longest other one that it starts with, or -1
	filter []uint64
	shift  int
}

// A span is the place of one match.
type span struct{ start, end int }

func newIndex(forms []string) *index {
	slices.Sort(forms)
	forms = slices.Compact(forms)
	width := bits.Len(uint(len(forms))) + 8 // under one filter bit in 256 is set
	x := &index{forms: forms, filter: make([]uint64, 1<<width/64), shift: 64 - width}
	for i, form := range forms {
		x.parent = append(x.parent, x.longestPrefix(form, i-1))
		slot := x.slot(form)
		x.filter[slot/64] |= 1 << (slot % 64)
	}
	return x
}

// find returns the longest match at each position of text[from:undecided], in
// order. Unless the text is final, it stops where more text could complete or
// lengthen a match.
func (x *index) find(text string, from int, final bool) (spans []span, undecided int) {
	for i := from; i < len(text); i++ {
		rest := text[i:]
		if len(rest) >= MinLength {
			if slot := x.slot(rest); x.filter[slot/64]&(1<<(slot%64)) == 0 {
				continue
			}
		}
		after, exact := slices.BinarySearch(x.forms, rest)
		if exact {
			after++
		}
		if !final && after < len(x.forms) && strings.HasPrefix(x.forms[after], rest) {
			return spans, i
		}
		if match := x.longestPrefix(rest, after-1); match >= 0 {
			spans = append(spans, span{start: i, end: i + len(x.forms[match])})
		}
	}
	return spans, len(text)
}

// longestPrefix returns the longest form that text starts with, or -1, given
// the last form that does not sort after text.
func (x *index) longestPrefix(text string, last int) int {
	for last >= 0 && !strings.HasPrefix(text, x.forms[last]) {
		last = x.parent[last]
	}
	return last
}

func (x *index) slot(s string) uint64 {
	_ = s[7] // lets the compiler make the eight reads one
	head := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
	return head * 0x9e3779b97f4a7c15 >> (x.shift & 63)
}
