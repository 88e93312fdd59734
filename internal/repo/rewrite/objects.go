package rewrite

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/repo/git"
)

// errMissing means that the repository lacks an object, as a partial clone may.
var errMissing = errors.New("the repository lacks an object")

// An objectReader asks one git process for objects, one at a time.
type objectReader struct {
	requests io.Writer
	answers  *bufio.Reader
}

// readObjects calls use with a reader that lasts until it returns.
func readObjects(ctx context.Context, from git.Runner, use func(*objectReader) error) error {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirs.Close()
	return from.Stdin(theirs).Read(ctx, func(answers *bufio.Reader) error {
		defer ours.Close()
		return use(&objectReader{requests: ours, answers: answers})
	}, "cat-file", "--batch-command")
}

func (r *objectReader) has(id string) (bool, error) {
	_, err := r.kind(id)
	if errors.Is(err, errMissing) {
		return false, nil
	}
	return err == nil, err
}

// kind returns the type of an object, without reading it.
func (r *objectReader) kind(id string) (string, error) {
	if _, err := io.WriteString(r.requests, "info "+id+"\n"); err != nil {
		return "", err
	}
	kind, _, err := readHeader(r.answers)
	return kind, err
}

func (r *objectReader) read(id string) (string, error) {
	if _, err := io.WriteString(r.requests, "contents "+id+"\n"); err != nil {
		return "", err
	}
	return readObject(r.answers)
}

// readHeader reads the line that cat-file prints for an object.
func readHeader(answers *bufio.Reader) (kind string, size int, err error) {
	line, err := answers.ReadString('\n')
	if err != nil {
		return "", 0, fmt.Errorf("read an object: %w", err)
	}
	fields := strings.Fields(line) // id type size
	if len(fields) != 3 {
		return "", 0, fmt.Errorf("%w: %s", errMissing, strings.TrimSpace(line))
	}
	size, err = strconv.Atoi(fields[2])
	return fields[1], size, err
}

func readObject(answers *bufio.Reader) (string, error) {
	_, size, err := readHeader(answers)
	if err != nil {
		return "", err
	}
	content := make([]byte, size+len("\n"))
	_, err = io.ReadFull(answers, content)
	return string(content[:size]), err
}
