package land

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/repo/git"
)

// largeFile is the size from which a file is kept out of git's memory.
const largeFile = 8 << 20

// writeLarge writes below dir the large binary files that git would not convert,
// and returns the paths of the rest. Under text=auto git loads a file whole, just to find that it is binary.
func writeLarge(ctx context.Context, draft git.Runner, dir string, changes []change) (rest []string, err error) {
	ids := make([]string, len(changes))
	for i, c := range changes {
		ids[i] = c.to.id
	}
	sizes, err := draft.Stdin(git.Terminated(ids, "\n")).Line(ctx, "cat-file", "--batch-check=%(objectsize)")
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	for i, text := range strings.Split(sizes, "\n") {
		var written bool
		if size, _ := strconv.ParseInt(text, 10, 64); size >= largeFile && changes[i].to.regular() {
			if written, err = writeBinary(ctx, draft, dir, changes[i]); err != nil {
				return nil, err
			}
		}
		if !written {
			rest = append(rest, changes[i].path)
		}
	}
	return rest, nil
}

func writeBinary(ctx context.Context, draft git.Runner, dir string, c change) (written bool, err error) {
	fields, err := draft.Fields(
		ctx,
		"check-attr",
		"-z",
		"text",
		"filter",
		"ident",
		"working-tree-encoding",
		"--",
		c.path,
	)
	if err != nil {
		return false, err
	}
	for answer := range slices.Chunk(fields, 3) {
		if name, value := answer[1], answer[2]; name == "text" && value != "auto" ||
			name != "text" && value != "unspecified" {
			return false, nil
		}
	}
	path, perm := filepath.Join(dir, c.path), os.FileMode(0o666)
	if c.to.mode == executableMode {
		perm = 0o777
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return false, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return false, err
	}
	err = draft.Stream(ctx, file, "cat-file", "blob", c.to.id)
	head, _ := io.ReadAll(io.NewSectionReader(file, 0, 8000))
	if err := errors.Join(err, file.Close()); err != nil {
		return false, err
	}
	if bytes.IndexByte(head, 0) < 0 {
		return false, os.Remove(path)
	}
	return true, nil
}
