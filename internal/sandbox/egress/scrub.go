package egress

import (
	"io"
	"net/http"

	"github.com/landrail/landrail/internal/base/redact"
)

// A scrubber keeps the key out of all that the broker writes: interim answers,
// headers, the body, trailers and our own error messages.
type scrubber struct {
	http.ResponseWriter
	redactor *redact.Redactor
	body     io.WriteCloser
}

func newScrubber(w http.ResponseWriter, redactor *redact.Redactor) *scrubber {
	return &scrubber{ResponseWriter: w, redactor: redactor, body: redactor.Writer(w)}
}

func (s *scrubber) WriteHeader(status int) {
	s.scrubHeader()
	s.ResponseWriter.WriteHeader(status)
}

func (s *scrubber) Write(p []byte) (int, error) { return s.body.Write(p) }

// Unwrap lets http.ResponseController flush.
func (s *scrubber) Unwrap() http.ResponseWriter { return s.ResponseWriter }

// finish writes what was held back, and scrubs the trailers.
func (s *scrubber) finish() {
	s.body.Close()
	s.scrubHeader()
}

func (s *scrubber) scrubHeader() {
	for _, values := range s.Header() {
		for i, value := range values {
			values[i] = s.redactor.String(value)
		}
	}
}
