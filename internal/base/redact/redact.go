// Package redact removes known secrets from text and streams, also in their
// base64, URL and JSON forms. It guards against a leak by accident: a program
// that holds a secret can always spell it in some way that is not known here.
package redact

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
)

const (
	// Mask stands where a secret was.
	Mask = "[redacted]"
	// MinLength is the length in bytes of the shortest secret. A shorter value,
	// such as the dummy key of a local model server, also occurs in ordinary text.
	MinLength = 8
)

// A Redactor knows a growing set of secrets. It is safe for concurrent use;
// each of its writers is for one goroutine at a time.
type Redactor struct {
	mu      sync.Mutex
	secrets map[string]bool
	guessed map[string]bool // the secrets that only AddGuessed was given
	index   *index          // nil when secrets has grown since it was built
}

// New returns a Redactor that knows secrets.
func New(secrets ...string) *Redactor {
	r := &Redactor{secrets: map[string]bool{}, guessed: map[string]bool{}}
	r.Add(secrets...)
	return r
}

// Add makes secrets known, to writers that are already open as well. White
// space around a secret is no part of it, and one under MinLength is ignored.
func (r *Redactor) Add(secrets ...string) { r.add(secrets, false) }

// AddGuessed adds values that only look like secrets. Guessed lists them.
func (r *Redactor) AddGuessed(secrets ...string) { r.add(secrets, true) }

func (r *Redactor) add(secrets []string, guessed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		if len(secret) >= MinLength && !r.secrets[secret] {
			r.secrets[secret], r.guessed[secret], r.index = true, guessed, nil
		} else if !guessed {
			delete(r.guessed, secret)
		}
	}
}

// Digest returns a short text that changes with the set of secrets, for the key of a cache.
func (r *Redactor) Digest() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", slices.Sorted(maps.Keys(r.secrets)))))
}

// String returns s with Mask in place of each secret. Secrets that overlap
// share one Mask.
func (r *Redactor) String(s string) string {
	var out strings.Builder
	w := r.Writer(&out)
	_, _ = io.WriteString(w, s) // a Builder cannot fail
	_ = w.Close()
	return out.String()
}

// Writer applies String to a stream, however it is cut into writes. It holds
// back only an ending that could be the start of a secret. Close flushes that
// and leaves w open.
func (r *Redactor) Writer(w io.Writer) io.WriteCloser { return &writer{redactor: r, out: w} }

// Contains reports whether in holds a secret. It stops reading at the first.
func (r *Redactor) Contains(in io.Reader) (bool, error) {
	w := &writer{redactor: r, out: io.Discard}
	for !w.found {
		if _, err := io.CopyN(w, in, blockSize); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return false, err
		}
	}
	err := w.Close()
	return w.found, err
}

func (r *Redactor) current() *index {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.index == nil {
		var all []string
		for secret := range r.secrets {
			all = append(all, forms(secret)...)
		}
		r.index = newIndex(all)
	}
	return r.index
}

// blockSize bounds the memory that one large write takes.
const blockSize = 32 << 10

type writer struct {
	redactor *Redactor
	out      io.Writer
	result   bytes.Buffer
	found    bool
	visit    func(offset int64, spelling []byte) // is told of each match, if it is set

	offset  int64 // of text, in the stream
	text    []byte
	scanned int // no undiscovered secret starts in text[:scanned], which is kept as context
	sent    int // text[:sent] has been written or masked; never less than scanned
}

func (w *writer) Write(p []byte) (int, error) {
	written := 0
	for block := range slices.Chunk(p, blockSize) {
		w.text = append(w.text, block...)
		if err := w.flush(false); err != nil {
			return written, err
		}
		written += len(block)
	}
	return written, nil
}

func (w *writer) Close() error { return w.flush(true) }

func (w *writer) flush(final bool) error {
	spans, undecided := w.redactor.current().findWrapped(string(w.text), w.scanned, final)
	for _, s := range spans {
		if s.start >= undecided {
			break
		}
		if w.visit != nil {
			w.visit(w.offset+int64(s.start), w.text[s.start:s.end])
		}
		if s.start >= w.sent {
			w.result.Write(w.text[w.sent:s.start])
			w.result.WriteString(Mask)
		}
		w.sent, w.found = max(w.sent, s.end), true
	}
	if w.sent < undecided {
		w.result.Write(w.text[w.sent:undecided])
		w.sent = undecided
	}
	spent := max(0, undecided-wrapContext)
	w.text, w.offset = append(w.text[:0], w.text[spent:]...), w.offset+int64(spent)
	w.scanned, w.sent = undecided-spent, w.sent-spent
	_, err := w.result.WriteTo(w.out)
	return err
}
