package remote

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// A blobReader asks one git process, which it starts on first need, for one file after another.
type blobReader struct {
	start    func() error
	requests io.Writer
	answers  *bufio.Reader
	broken   error // of git or the pipe, and no fault of a checkpoint
}

func (r *Remote) withBlobs(ctx context.Context, use func(*blobReader) error) error {
	blobs, stop := &blobReader{}, func() {}
	blobs.start = func() error {
		stdin, requests, err := os.Pipe()
		if err != nil {
			return err
		}
		answers, stdout := io.Pipe()
		done := make(chan struct{})
		go func() {
			defer close(done)
			stdout.CloseWithError(
				r.local.Stdin(stdin).Stream(ctx, stdout, "cat-file", "--batch-command=%(objecttype) %(objectsize)"),
			)
		}()
		stop = func() {
			requests.Close()
			answers.Close()
			<-done
			stdin.Close()
		}
		blobs.requests, blobs.answers = requests, bufio.NewReader(answers)
		return nil
	}
	err := use(blobs)
	stop()
	return cmp.Or(blobs.broken, err)
}

// read learns a file's size first, so that one beyond limit is never unpacked.
func (b *blobReader) read(commit, path string, limit int) ([]byte, error) {
	var size int
	if n, _ := fmt.Sscanf(b.ask("info", commit, path), "blob %d\n", &size); n == 0 {
		return nil, errors.New("it has no file " + path)
	} else if size > limit {
		return nil, fmt.Errorf("%s is larger than %d bytes", path, limit)
	}
	content := make([]byte, size+len("\n"))
	b.ask("contents", commit, path)
	if b.broken == nil {
		_, b.broken = io.ReadFull(b.answers, content)
	}
	return content[:size], b.broken
}

func (b *blobReader) ask(command, commit, path string) (header string) {
	if b.broken == nil && b.requests == nil {
		b.broken = b.start()
	}
	if b.broken == nil {
		_, b.broken = fmt.Fprintf(b.requests, "%s %s:%s\n", command, commit, path)
	}
	if b.broken == nil {
		header, b.broken = b.answers.ReadString('\n')
	}
	return header
}
