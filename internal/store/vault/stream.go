package vault

import (
	"encoding/binary"
	"errors"
	"io"
	"sync"
	"time"
)

// A stream is a row of frames: a version byte, a big-endian length of four
// bytes, and an age file. One age file could be neither followed as it grows
// nor read after a crash.
const (
	frameHeader = 5
	frameText   = 256 << 10
	maxFrame    = 2 * frameText
	// frameDelay is the longest that text waits for more to share its frame.
	frameDelay = 200 * time.Millisecond
)

// Writer seals a stream. Close flushes it, and leaves out open.
func (v *Vault) Writer(out io.Writer) io.WriteCloser { return &streamWriter{vault: v, out: out} }

type streamWriter struct {
	vault *Vault
	out   io.Writer

	mu      sync.Mutex
	pending []byte
	timer   *time.Timer
	err     error
}

func (w *streamWriter) Write(p []byte) (written int, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for written < len(p) && w.err == nil {
		n := min(len(p)-written, frameText-len(w.pending))
		w.pending, written = append(w.pending, p[written:written+n]...), written+n
		if len(w.pending) == frameText {
			w.flush()
		}
	}
	if w.timer == nil && len(w.pending) > 0 {
		w.timer = time.AfterFunc(frameDelay, func() { _ = w.Close() }) // the next call reports a failure
	}
	return written, w.err
}

func (w *streamWriter) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush()
	return w.err
}

func (w *streamWriter) flush() {
	if w.timer != nil {
		w.timer.Stop()
		w.timer = nil
	}
	if len(w.pending) == 0 || w.err != nil {
		return
	}
	var sealed []byte
	sealed, w.err = w.vault.Seal(w.pending)
	if w.err == nil {
		_, w.err = w.out.Write(append(binary.BigEndian.AppendUint32([]byte{version}, uint32(len(sealed))), sealed...))
	}
	w.pending = w.pending[:0]
}

// Copy writes the text of a sealed stream, and returns how many bytes of it
// that took. It stops before a frame that is not yet whole.
func (v *Vault) Copy(out io.Writer, in io.Reader) (taken int64, err error) {
	for {
		sealed, err := readFrame(in)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return taken, nil
		} else if err != nil {
			return taken, err
		}
		text, err := v.Unseal(sealed)
		if err != nil {
			return taken, err
		}
		if _, err := out.Write(text); err != nil {
			return taken, err
		}
		taken += frameHeader + int64(len(sealed))
	}
}

func readFrame(in io.Reader) ([]byte, error) {
	var header [frameHeader]byte
	if _, err := io.ReadFull(in, header[:]); err != nil {
		return nil, err
	}
	length := binary.BigEndian.Uint32(header[1:])
	if header[0] > version {
		return nil, tooNew("a sealed log")
	} else if header[0] != version || length > maxFrame {
		return nil, unreadable()
	}
	sealed := make([]byte, length)
	_, err := io.ReadFull(in, sealed)
	return sealed, err
}
