package shell

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/checksum"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/base/safetext"
)

// outputLimit is how much of each stream a Result keeps, in bytes.
const outputLimit = 10 << 20

// A Result is how a command ended. Its text, counts and digests are of the redacted output.
type Result struct {
	// ExitCode is the exit status. It is 128 plus N after signal N, and null if landrail ended the command.
	ExitCode *int `json:"exit_code"`
	// TimedOut is true if the command ran out of time.
	TimedOut bool `json:"timed_out"`
	// DurationMS is how long the command ran, in milliseconds.
	DurationMS int64 `json:"duration_ms"`
	// Stdout is the start of the redacted standard output.
	Stdout string `json:"stdout"`
	// Stderr is the start of the redacted standard error.
	Stderr string `json:"stderr"`
	// StdoutBytes is the size of the whole redacted standard output.
	StdoutBytes int64 `json:"stdout_bytes"`
	// StderrBytes is the size of the whole redacted standard error.
	StderrBytes int64 `json:"stderr_bytes"`
	// StdoutHash is the digest of the whole redacted standard output.
	StdoutHash string `json:"stdout_hash"`
	// StderrHash is the digest of the whole redacted standard error.
	StderrHash string `json:"stderr_hash"`
	// OutputHash is the digest of the output followed by the error. It is absent if the error was too long to keep.
	OutputHash string `json:"output_hash,omitempty"`
	// Truncated is true if `stdout` or `stderr` holds only the start.
	Truncated bool `json:"truncated,omitempty"`
	// Structured is the parsed output, if `output.format` is `json` or `ndjson`.
	Structured json.RawMessage `json:"structured"`
	// Denied are the hosts that the proxy refused.
	Denied []string `json:"denied_hosts,omitempty"`
	// WriteError says why a Verbatim destination lacks some of the output.
	WriteError error `json:"-"`

	stdoutEnd, stderrEnd string // for Excerpts
}

// Passed reports whether the command exited with 0.
func (r *Result) Passed() bool { return r.ExitCode != nil && *r.ExitCode == 0 }

// Answered is the Result of an agent's work, with its answer as stdout.
func Answered(redactor *redact.Redactor, live io.Writer, answer string, status int, took time.Duration) *Result {
	stdout := newStream(redactor, live)
	_, _ = io.WriteString(stdout, answer) // a stream never fails
	result := newResult(stdout, newStream(redactor, nil), took)
	result.ExitCode = &status
	return result
}

func newResult(stdout, stderr *stream, took time.Duration) *Result {
	stdout.close()
	stderr.close()
	r := &Result{
		DurationMS: took.Milliseconds(), Truncated: max(stdout.size, stderr.size) > outputLimit,
		Stdout: stdout.kept.String(), StdoutBytes: stdout.size, StdoutHash: stdout.digest(),
		Stderr: stderr.kept.String(), StderrBytes: stderr.size, StderrHash: stderr.digest(),
		stdoutEnd: string(stdout.end), stderrEnd: string(stderr.end),
		WriteError: cmp.Or(stdout.verbatim.err, stderr.verbatim.err),
	}
	if stderr.size <= outputLimit {
		_, _ = io.WriteString(stdout.sum, r.Stderr) // nor does a hash
		r.OutputHash = stdout.digest()
	}
	return r
}

// Parse fills Structured from stdout, for the formats json and ndjson.
func (r *Result) Parse(format string) error {
	if format != "json" && format != "ndjson" {
		return nil
	}
	if r.StdoutBytes > outputLimit {
		return errors.New("it is longer than 10 MiB")
	}
	text := strings.ToValidUTF8(strings.TrimPrefix(r.Stdout, "\ufeff"), "\uFFFD")
	if format == "json" {
		return json.Unmarshal([]byte(text), &r.Structured)
	}
	values, number := []json.RawMessage{}, 0
	for line := range strings.Lines(text) {
		number++
		if strings.TrimSpace(line) == "" {
			continue
		}
		var value json.RawMessage
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		values = append(values, value)
	}
	var err error
	r.Structured, err = json.Marshal(values)
	return err
}

// Shorten keeps only the first bytes of each stream.
func (r *Result) Shorten(bytes int) {
	r.stdoutEnd, r.stderrEnd = "", ""
	for _, text := range []*string{&r.Stdout, &r.Stderr} {
		if len(*text) > bytes {
			*text, r.Truncated = strings.Clone(strings.ToValidUTF8((*text)[:bytes], "")), true
		}
	}
}

// A stream redacts what is written to it, measures it, and keeps its start.
type stream struct {
	io.Writer
	closers []io.Closer // outermost first
	live    io.Writer
	kept    strings.Builder
	end     streamEnd
	sum     hash.Hash
	size    int64

	verbatim verbatimWriter // unused for a terminal
	giveUp   func()         // ends the command
}

func newStream(redactor *redact.Redactor, live io.Writer) *stream {
	s := &stream{live: io.Discard, sum: sha256.New(), giveUp: func() {}}
	redacted := redactor.Writer(redactedOf{stream: s})
	s.Writer, s.closers = redacted, []io.Closer{redacted}
	if file, ok := live.(Verbatim); ok {
		s.verbatim = verbatimWriter{out: file.Writer, redactor: redactor}
		s.live = &s.verbatim
	} else if live != nil {
		again := redactor.Writer(live) // stripping can join the halves of a secret
		stripped := safetext.Writer(again)
		s.live, s.closers = stripped, append(s.closers, stripped, again)
	}
	return s
}

// redactedOf is a stream's far side.
type redactedOf struct{ *stream }

func (s redactedOf) Write(p []byte) (int, error) {
	s.kept.Write(p[:min(len(p), outputLimit-s.kept.Len())])
	s.end.add(p)
	s.sum.Write(p)
	s.size += int64(len(p))
	// A failed write must not cut a deploy short, but a command that prints without end has to stop.
	_, _ = s.live.Write(p)
	if s.verbatim.lost > outputLimit {
		s.giveUp()
	}
	return len(p), nil
}

func (s *stream) close() {
	for _, closer := range s.closers {
		_ = closer.Close() // only a terminal can fail
	}
}

func (s *stream) digest() string { return checksum.Format(s.sum.Sum(nil)) }
