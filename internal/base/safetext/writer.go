package safetext

import (
	"fmt"
	"io"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Visible writes control characters, invisible formatting characters and
// invalid bytes as escapes such as \x1b, \r and \u202e, so that a diff hides
// nothing. Newlines and tabs stay. Close flushes and leaves w open.
func Visible(w io.Writer) io.WriteCloser { return &runeWriter{out: w, convert: reveal} }

func reveal(dst []byte, r rune, raw []byte) []byte {
	switch {
	case r == '\r':
		return append(dst, `\r`...)
	case len(raw) == 1 && (r == utf8.RuneError || unsafe(r)):
		return fmt.Appendf(dst, `\x%02x`, raw[0])
	case len(raw) == 1 || !unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp):
		return append(dst, raw...)
	case r > 0xffff:
		return fmt.Appendf(dst, `\U%08x`, r)
	default:
		return fmt.Appendf(dst, `\u%04x`, r)
	}
}

// blockSize bounds the memory that one large write takes.
const blockSize = 32 << 10

// A runeWriter hands whole characters to convert, even one split between writes.
type runeWriter struct {
	out     io.Writer
	convert func(dst []byte, r rune, raw []byte) []byte
	pending []byte
	result  []byte
}

func (w *runeWriter) Write(p []byte) (int, error) {
	written := 0
	for block := range slices.Chunk(p, blockSize) {
		w.pending = append(w.pending, block...)
		if err := w.flush(false); err != nil {
			return written, err
		}
		written += len(block)
	}
	return written, nil
}

func (w *runeWriter) Close() error { return w.flush(true) }

func (w *runeWriter) flush(final bool) error {
	rest := w.pending
	w.result = w.result[:0]
	for len(rest) > 0 && (final || utf8.FullRune(rest)) {
		r, size := utf8.DecodeRune(rest)
		w.result = w.convert(w.result, r, rest[:size])
		rest = rest[size:]
	}
	w.pending = append(w.pending[:0], rest...)
	if len(w.result) == 0 {
		return nil
	}
	_, err := w.out.Write(w.result)
	return err
}
