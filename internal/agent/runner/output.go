package runner

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/base/safetext"
)

// Bounds on what is kept of a call, in bytes.
const (
	maxLine        = 8 << 20
	maxAnswer      = 256 << 10
	maxMessage     = 4 << 10
	maxActivity    = 200
	transcriptHead = 16 << 20
	transcriptTail = 1 << 20
)

// An output takes a call's two streams line by line, in bounded memory. Lines
// are parsed as they are, and redacted on their way to anywhere else.
type output struct {
	stdout, stderr lines
	// before is called before any output is handled, and onClose once, at the
	// closing event.
	before, onClose func()

	mu         sync.Mutex
	redactor   *redact.Redactor
	reader     adapter.Reader
	notify     func(string)
	transcript *excerpt
	errors     *excerpt // of stderr, into errorText
	errorText  strings.Builder
	last       string // the latest activity
	closed     bool
	finished   bool // the streams have ended
	skipped    int
}

func newOutput(c Call, cli adapter.Adapter, redactor *redact.Redactor) *output {
	o := &output{before: func() {}, redactor: redactor, notify: c.Activity}
	o.reader = cli.NewReader(o.activity)
	if c.Transcript == nil {
		c.Transcript = io.Discard
	}
	o.transcript = newExcerpt(c.Transcript, redactor, transcriptHead, transcriptTail)
	// A usage error comes first, and a crash last.
	o.errors = newExcerpt(&o.errorText, redactor, maxMessage/4, maxMessage/2)
	o.stdout = lines{output: o, handle: func(line []byte) {
		if o.reader.Line(line) && !o.closed {
			o.closed = true
			o.onClose()
		}
	}}
	o.stderr = lines{output: o, handle: o.errors.add}
	return o
}

func (o *output) activity(text string) {
	line := safetext.Line(clean(o.redactor, text, maxActivity))
	if line == "" {
		return
	}
	o.last = line
	if o.notify != nil {
		o.notify(line)
	}
}

// hasResult reports whether the CLI has printed its closing event.
func (o *output) hasResult() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.closed
}

// finish takes what is left once the streams have ended, and returns warnings.
func (o *output) finish() (warnings []string) {
	o.mu.Lock()
	o.before()
	o.finished = true
	o.mu.Unlock()
	o.stdout.end()
	o.stderr.end()
	o.errors.finish()
	o.transcript.finish()
	if o.skipped > 0 {
		warnings = append(
			warnings,
			fmt.Sprintf("output was truncated: lines over %d MiB were skipped (%d)", maxLine>>20, o.skipped),
		)
	}
	if lost := o.transcript.lost(); lost > 0 {
		warnings = append(warnings, fmt.Sprintf("the transcript was truncated by %d bytes", lost))
	}
	if err := o.transcript.err; err != nil {
		warnings = append(warnings, "the transcript is incomplete: "+err.Error())
	}
	return warnings
}

// lines cuts one stream into lines, and skips those over maxLine.
type lines struct {
	output  *output
	handle  func(line []byte)
	grown   func(length int) // if set, is told as a line grows
	pending []byte
	length  int // of the line so far, kept or not
}

func (l *lines) Write(p []byte) (int, error) {
	l.output.mu.Lock()
	defer l.output.mu.Unlock()
	l.output.before()
	for piece := range bytes.Lines(p) {
		l.length += len(piece)
		if l.length <= maxLine {
			l.pending = append(l.pending, piece...)
		}
		if l.grown != nil {
			l.grown(l.length)
		}
		if piece[len(piece)-1] == '\n' {
			l.end()
		}
	}
	return len(p), nil
}

func (l *lines) end() {
	if l.length > maxLine {
		l.output.skipped++
		l.output.transcript.add(fmt.Appendf(nil, "[landrail: a line of %d bytes was skipped]\n", l.length))
	} else if l.length > 0 {
		l.output.transcript.add(l.pending)
		l.handle(l.pending)
	}
	l.pending, l.length = l.pending[:0], 0
}
