package git

import (
	"io"
	"strconv"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// A Pointer is what Git LFS commits in place of a file.
type Pointer struct {
	OID  string // the content's SHA-256, in hexadecimal
	Size int64
}

const maxPointer = 1024

var pointerText = lazyregexp.New(
	`^version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize ([0-9]{1,18})\s*$`,
)

// ReadPointer reports false for content that is no pointer, or is one that
// needs an LFS extension. It reads at most 1 KiB.
func ReadPointer(content io.Reader) (Pointer, bool, error) {
	text, err := io.ReadAll(io.LimitReader(content, maxPointer))
	match := pointerText().FindSubmatch(text)
	if err != nil || match == nil || len(text) == maxPointer {
		return Pointer{}, false, err
	}
	size, err := strconv.ParseInt(string(match[2]), 10, 64)
	return Pointer{OID: string(match[1]), Size: size}, err == nil, err
}
