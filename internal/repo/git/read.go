package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
)

// Read runs git and hands its stdout to read as it comes. An error from read
// stops git and is returned as it is.
func (r Runner) Read(ctx context.Context, read func(*bufio.Reader) error, args ...string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	out, in := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		in.CloseWithError(r.Stream(ctx, in, args...))
	}()
	err := read(bufio.NewReaderSize(out, 64<<10))
	if err == nil {
		_, err = io.Copy(io.Discard, out) // ends with git's own error
	}
	cancel()
	out.Close()
	<-done
	return err
}

// Each calls visit with every NUL-terminated field of a command run with -z,
// holding one at a time.
func (r Runner) Each(ctx context.Context, visit func(field string), args ...string) error {
	return r.Read(ctx, func(out *bufio.Reader) error {
		for {
			field, err := out.ReadString(0)
			if err == io.EOF {
				return nil
			} else if err != nil {
				return err
			}
			visit(field[:len(field)-1])
		}
	}, args...)
}

// Terminated joins fields into a standard input, with end after each.
func Terminated(fields []string, end string) io.Reader {
	if len(fields) == 0 {
		return strings.NewReader("")
	}
	return strings.NewReader(strings.Join(fields, end) + end)
}

// Quote writes a path in the C style that git reads where a path could
// otherwise be cut short, as in fast-import and lists of object folders.
func Quote(path string) string {
	var quoted strings.Builder
	for _, c := range []byte(path) {
		if c < ' ' || c == '"' || c == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, c)
		} else {
			quoted.WriteByte(c)
		}
	}
	return `"` + quoted.String() + `"`
}
