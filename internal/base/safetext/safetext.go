// Package safetext makes text from agents, repositories and people safe to show
// on a terminal. Stripping can join the halves of a secret, so redact what
// comes out of this package, not only what goes in.
package safetext

import (
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text strips escape sequences, control characters and bidirectional overrides
// from s. It keeps newlines and tabs, and turns invalid bytes into U+FFFD.
func Text(s string) string {
	var out strings.Builder
	w := Writer(&out)
	_, _ = io.WriteString(w, s) // a Builder cannot fail
	_ = w.Close()
	return out.String()
}

// Line is Text on one line: each run of line breaks and tabs becomes a space,
// and white space at either end goes.
func Line(s string) string {
	parts := strings.FieldsFunc(Text(s), func(r rune) bool {
		return r == '\n' || r == '\t' || r == '\u2028' || r == '\u2029'
	})
	return strings.TrimSpace(strings.Join(parts, " "))
}

// Writer applies Text to a stream, however it is cut into writes. Close
// flushes an unfinished character and leaves w open.
func Writer(w io.Writer) io.WriteCloser {
	return &runeWriter{out: w, convert: new(stripper).convert}
}

// unsafe reports whether r can move the cursor, command a terminal or reorder
// the text around it. The directional marks that right-to-left prose needs are safe.
func unsafe(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' ||
		'\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

// A stripper is its place in an ECMA-48 escape sequence. A newline ends any
// sequence, so that an unfinished one cannot swallow the rest of the output.
type stripper int

const (
	inText stripper = iota
	afterEscape
	inIntermediates
	inParameters
	inString
)

const (
	escape           = '\x1b'
	controlSequence  = '\u009b'
	stringTerminator = '\u009c'
)

func (s *stripper) convert(dst []byte, r rune, _ []byte) []byte {
	switch {
	case r == escape:
		*s = afterEscape
	case *s == inString && r != '\n':
		if r == '\a' || r == stringTerminator {
			*s = inText
		}
	case r == controlSequence:
		*s = inParameters
	case *s == inText || r < ' ' || r > '~':
		*s = inText
		if !unsafe(r) {
			return utf8.AppendRune(dst, r)
		}
	case *s == afterEscape && r == '[':
		*s = inParameters
	case *s == afterEscape && strings.ContainsRune("]PX^_", r):
		*s = inString
	case *s == inParameters && r < '@':
	case r < '0':
		*s = inIntermediates
	default:
		*s = inText
	}
	return dst
}
