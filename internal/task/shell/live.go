package shell

import (
	"bytes"
	"io"

	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/base/safetext"
)

// Verbatim marks a destination as a file or a pipe. It gets a command's output byte for byte, apart from
// redaction, and a failed write is in the Result. Any other writer is taken for a terminal.
type Verbatim struct{ io.Writer }

// A verbatimWriter keeps the first error, and writes nothing after it, so that no file has a hole.
type verbatimWriter struct {
	out      io.Writer
	redactor *redact.Redactor
	err      error
	lost     int64 // bytes
}

// Write never fails.
func (w *verbatimWriter) Write(p []byte) (int, error) {
	if w.err == nil && len(p) > 0 {
		_, w.err = w.out.Write(w.maskColoured(p))
	}
	if w.err != nil {
		w.lost += int64(len(p))
	}
	return len(p), nil
}

// maskColoured redacts a secret that has colours within it, as grep prints one. Only such a line loses them.
func (w *verbatimWriter) maskColoured(p []byte) []byte {
	sequence := []byte("\x1b[")
	if !bytes.Contains(p, sequence) {
		return p
	}
	masked := make([]byte, 0, len(p))
	for line := range bytes.Lines(p) {
		if bytes.Contains(line, sequence) {
			shown := safetext.Text(string(line))
			if redacted := w.redactor.String(shown); redacted != shown {
				line = []byte(redacted)
			}
		}
		masked = append(masked, line...)
	}
	return masked
}
