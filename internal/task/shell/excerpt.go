package shell

import "fmt"

// MaxExcerpt is the most that an excerpt keeps of one stream, in bytes.
const MaxExcerpt = 64 << 10

// Excerpts returns at most limit bytes of each stream: its start and, since errors come last, more of its end.
// A line in between says how much is left out. Call it before Shorten.
func (r *Result) Excerpts(limit int) (stdout, stderr string) {
	return excerpt(r.Stdout, r.stdoutEnd, r.StdoutBytes, limit), excerpt(r.Stderr, r.stderrEnd, r.StderrBytes, limit)
}

// Excerpt is Excerpts for a text that is all in memory.
func Excerpt(text string, limit int) string { return excerpt(text, text, int64(len(text)), limit) }

func excerpt(start, end string, size int64, limit int) string {
	limit = min(limit, MaxExcerpt)
	if size <= int64(limit) {
		return start
	}
	head := limit / 4
	return fmt.Sprintf("%s\n[%d bytes are left out here]\n%s",
		start[:head], size-int64(limit), end[len(end)-(limit-head):])
}

// streamEnd keeps at least the last MaxExcerpt bytes that it was given.
type streamEnd []byte

func (e *streamEnd) add(p []byte) {
	*e = append(*e, p[max(0, len(p)-MaxExcerpt):]...)
	if extra := len(*e) - MaxExcerpt; extra > MaxExcerpt {
		*e = append((*e)[:0], (*e)[extra:]...)
	}
}
