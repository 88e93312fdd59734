package safetext

import (
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// maxSequence bounds one escape sequence that Screen lets through.
const maxSequence = 128

var (
	// drawing matches the whole escape sequences that move the cursor, erase, scroll, colour, set a mode or
	// ask where the cursor is.
	drawing = lazyregexp.New(`^\x1b(\[[?>]?[0-9;:]*( q|[@A-MPSTXZ\x60a-hlmnrsu])|[78=>DEM]|[()][0B])$`)
	// unfinished matches the start of a sequence.
	unfinished = lazyregexp.New(`^\x1b(\[[0-?]*)?[ -/]*$`)
)

// Screen lets an interactive program draw on a terminal, and no more. It drops the sequences that reach beyond the
// screen, such as those for the clipboard, the window, links and files. Close flushes and leaves w open.
func Screen(w io.Writer) io.WriteCloser {
	return &runeWriter{out: w, convert: new(screenFilter).convert}
}

type screenFilter struct {
	sequence []byte // an escape sequence that has begun
	inString bool   // in the text of a command such as OSC, which a bell or the next sequence ends
}

func (f *screenFilter) convert(dst []byte, r rune, raw []byte) []byte {
	switch {
	case r == '\x1b':
		f.sequence, f.inString = append(f.sequence[:0], raw...), false
	case f.inString:
		f.inString = r != '\a' && r != '\n'
	case len(f.sequence) > 0:
		f.sequence = append(f.sequence, raw...)
		if len(f.sequence) < maxSequence && unfinished().Match(f.sequence) {
			return dst
		}
		if drawing().Match(f.sequence) {
			dst = append(dst, f.sequence...)
		}
		f.inString = len(f.sequence) == 2 && strings.ContainsRune("]PX^_k", r)
		f.sequence = f.sequence[:0]
	case !unicode.IsControl(r) || strings.ContainsRune("\a\b\t\n\r", r):
		return utf8.AppendRune(dst, r)
	}
	return dst
}
