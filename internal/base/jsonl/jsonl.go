// Package jsonl reads a client's frames, one to a line, in bounded memory.
package jsonl

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
)

// Limit bounds a frame without its line ending, in bytes.
const Limit = 4 << 20

// Read returns the next line, less a byte order mark and the space around it.
// Of a line longer than Limit, it keeps only enough to show that.
func Read(in *bufio.Reader) (line []byte, err error) {
	for more := true; more; {
		var part []byte
		if part, more, err = in.ReadLine(); errors.Is(err, io.EOF) && len(line) > 0 {
			break
		} else if err != nil {
			return nil, err
		}
		line = append(line, part[:min(len(part), Limit+1-len(line))]...)
	}
	if len(line) > Limit {
		return line, nil
	}
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), nil
}

// Each gives answer every line that is not blank, in turn, until in or ctx ends or answer fails.
func Each(ctx context.Context, in io.Reader, answer func(frame []byte) error) error {
	ctx, end := context.WithCancel(ctx)
	defer end()
	frames := make(chan []byte)
	var readErr error
	go func() { // a read cannot be cancelled
		defer close(frames)
		for reader := bufio.NewReader(in); ; {
			var frame []byte
			if frame, readErr = Read(reader); readErr != nil {
				return
			}
			select {
			case frames <- frame:
			case <-ctx.Done():
				return
			}
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return nil
		case frame, open := <-frames:
			switch {
			case ctx.Err() != nil, !open && errors.Is(readErr, io.EOF):
				return nil
			case !open:
				return readErr
			case len(frame) > 0:
				if err := answer(frame); err != nil {
					return err
				}
			}
		}
	}
}
