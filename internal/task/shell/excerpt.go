package shell

import (
	"fmt"
	"strings"
)

// MaxExcerpt is the most that an excerpt keeps of one stream, in bytes.
const MaxExcerpt = 64 << 10

// Excerpts returns at most limit bytes of each stream: its start and, since errors come last, more of its end.
// A line in between says how much is left out. Call it before Shorten.
//
// The text passes through clean before it is cut, because a secret that was cut in two could not be found.
func (r *Result) Excerpts(limit int, clean func(string) string) (stdout, stderr string) {
	of := func(start, end string, size int64) string {
		if size == int64(len(start)) {
			return Excerpt(clean(start), limit)
		}
		// The middle was never kept, so the text next to it is not used either.
		start, end = clean(start), clean(end)
		return joinEnds(start[:len(start)*3/4], end[len(end)/4:], size, limit)
	}
	return of(r.Stdout, r.stdoutEnd, r.StdoutBytes), of(r.Stderr, r.stderrEnd, r.StderrBytes)
}

// Excerpt is Excerpts for a clean text that is all in memory.
func Excerpt(text string, limit int) string {
	if len(text) <= min(limit, MaxExcerpt) {
		return text
	}
	return joinEnds(text, text, int64(len(text)), limit)
}

func joinEnds(start, end string, size int64, limit int) string {
	limit = min(limit, MaxExcerpt)
	head := strings.ToValidUTF8(start[:min(len(start), limit/4)], "")
	tail := strings.ToValidUTF8(end[max(0, len(end)-(limit-limit/4)):], "")
	return fmt.Sprintf("%s\n[%d bytes are left out here]\n%s", head, size-int64(len(head)+len(tail)), tail)
}

// streamEnd keeps at least the last MaxExcerpt bytes that it was given.
type streamEnd []byte

func (e *streamEnd) add(p []byte) {
	*e = append(*e, p[max(0, len(p)-MaxExcerpt):]...)
	if extra := len(*e) - MaxExcerpt; extra > MaxExcerpt {
		*e = append((*e)[:0], (*e)[extra:]...)
	}
}
