package runner

import (
	"fmt"
	"io"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/base/safetext"
)

// An excerpt redacts a stream, and passes on its start at once and its end at
// the end. It only records a failure to write: a full disk must not cost the
// result of a paid call.
type excerpt struct {
	in         io.WriteCloser
	to         io.Writer
	head, tail int
	rest       *proc.Tail
	written    int
	err        error
}

func newExcerpt(to io.Writer, redactor *redact.Redactor, head, tail int) *excerpt {
	e := &excerpt{to: to, head: head, tail: tail, rest: proc.NewTail(tail)}
	e.in = redactor.Writer(e)
	return e
}

func (e *excerpt) add(p []byte) { _, _ = e.in.Write(p) }

// Write takes what the redactor lets through.
func (e *excerpt) Write(p []byte) (int, error) {
	early := min(len(p), max(0, e.head-e.written))
	e.written += len(p)
	e.pass(p[:early])
	_, _ = e.rest.Write(p[early:])
	return len(p), nil
}

func (e *excerpt) pass(p []byte) {
	if e.err == nil && len(p) > 0 {
		_, e.err = e.to.Write(p)
	}
}

func (e *excerpt) lost() int { return max(0, e.written-e.head-e.tail) }

func (e *excerpt) finish() {
	_ = e.in.Close()
	if e.lost() > 0 {
		e.pass(fmt.Appendf(nil, "\n[landrail: %d bytes were left out]\n", e.lost()))
	}
	e.pass([]byte(e.rest.String()))
}

// clean makes an agent's text fit to store and show. It cuts out the middle
// last, so that no cut leaves half of a secret.
func clean(redactor *redact.Redactor, text string, limit int) string {
	text = redactor.String(safetext.Text(redactor.String(text)))
	if len(text) <= limit {
		return text
	}
	const gap = " […] "
	half := (limit - len(gap)) / 2
	return strings.ToValidUTF8(text[:half]+gap+text[len(text)-half:], "")
}
