package step

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/vault"
)

// A log keeps this much of the start and of the end of what is written to it.
const (
	logHead = 32 << 20
	logTail = 256 << 10
)

// The files of a step are named NNN-WHAT, with these endings.
const (
	LogExt        = ".log"        // for a person to read
	TranscriptExt = ".transcript" // an agent's raw output
	PromptExt     = ".prompt"
	SealedExt     = ".sealed" // follows one of those, in a sealed run
	// diffExt is never sealed: a reviewer may read the file, and the candidate is not sealed either.
	diffExt = ".diff"
)

// A logFile is a capped file in the run's folder. What it is given must
// already be redacted.
type logFile struct {
	file    *os.File
	out     io.Writer
	sealer  io.WriteCloser // nil unless sealed
	sum     hash.Hash
	written int64
	tail    *proc.Tail
}

func (p *Performer) createLog(state run.State, suffix string) (*logFile, error) {
	name := fmt.Sprintf("%03d-%s%s%s", state.Steps, state.Pending.Kind, p.logTag, suffix)
	var sealedIn *vault.Vault
	if state.Terms.Sealed && suffix != diffExt {
		var err error
		if sealedIn, err = p.deps.Vault(); err != nil {
			return nil, err
		}
		name += SealedExt
	}
	file, err := privatefs.Open(filepath.Join(p.deps.Logs, name), os.O_WRONLY|os.O_TRUNC)
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	log := &logFile{file: file, out: io.MultiWriter(file, sum), sum: sum, tail: proc.NewTail(logTail)}
	if sealedIn != nil { // the digest stays that of the file, and so tells nothing of the text
		log.sealer = sealedIn.Writer(log.out)
		log.out = log.sealer
	}
	return log, nil
}

// writeLog creates one file of the pending step, and calls fill to write it.
func (p *Performer) writeLog(state run.State, suffix string, fill func(io.Writer) error) (check.Log, error) {
	file, err := p.createLog(state, suffix)
	if err != nil {
		return check.Log{}, err
	}
	fillErr := fill(file)
	log, err := file.finish()
	return log, errors.Join(fillErr, err)
}

func (l *logFile) Write(p []byte) (int, error) {
	head := min(int64(len(p)), max(0, logHead-l.written))
	l.written += int64(len(p))
	if _, err := l.out.Write(p[:head]); err != nil {
		return 0, err
	}
	_, _ = l.tail.Write(p[head:])
	return len(p), nil
}

// finish writes the kept end, closes the file and describes it for the journal.
func (l *logFile) finish() (check.Log, error) {
	end := l.tail.String()
	if lost := l.written - logHead - logTail; lost > 0 {
		end = omission(lost) + end
	}
	_, err := io.WriteString(l.out, end)
	if l.sealer != nil {
		err = errors.Join(err, l.sealer.Close())
	}
	log := check.Log{Name: filepath.Base(l.file.Name()), SHA256: hex.EncodeToString(l.sum.Sum(nil))}
	return log, errors.Join(err, l.file.Close())
}

func omission(bytes int64) string { return fmt.Sprintf("\n[landrail left out %d bytes here]\n", bytes) }

// Excerpt returns a log whole, or else its start and its end in about limit
// bytes. Tools tend to put the first error at one and the summary at the other.
func Excerpt(dir string, log check.Log, limit int64, open func() (*vault.Vault, error)) (string, error) {
	file, err := os.Open(filepath.Join(dir, filepath.Base(log.Name)))
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	whole := io.NewSectionReader(file, 0, info.Size())
	if filepath.Ext(log.Name) == SealedExt {
		v, err := open()
		if err != nil {
			return "", err
		}
		text := bytes.NewBuffer(make([]byte, 0, info.Size()))
		if _, err := v.Copy(text, file); err != nil {
			return "", err
		}
		whole = io.NewSectionReader(bytes.NewReader(text.Bytes()), 0, int64(text.Len()))
	}
	var from io.Reader = whole
	if lost := whole.Size() - limit; lost > 0 {
		head := limit / 3
		from = io.MultiReader(
			io.LimitReader(whole, head),
			strings.NewReader(omission(lost)),
			io.NewSectionReader(whole, head+lost, limit-head),
		)
	}
	text, err := io.ReadAll(from)
	return strings.ToValidUTF8(string(text), "\uFFFD"), err
}
