package patch

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	base85Digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	// lineLengths holds the letter that starts a line of so many bytes, less one.
	lineLengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

// WriteLiteral writes size bytes of content as one hunk of a "GIT binary
// patch". It streams, where git would hold the file in memory.
func WriteLiteral(w io.Writer, size int64, content io.Reader) error {
	if _, err := fmt.Fprintf(w, "literal %d\n", size); err != nil {
		return err
	}
	lines := &base85Lines{out: bufio.NewWriter(w)}
	compressed := zlib.NewWriter(lines)
	_, err := io.CopyN(compressed, content, size)
	if err := errors.Join(err, compressed.Close(), lines.endLine(), lines.out.WriteByte('\n')); err != nil {
		return err
	}
	return lines.out.Flush()
}

// base85Lines encodes in git's base 85, whose digits are not those of encoding/ascii85.
type base85Lines struct {
	out     *bufio.Writer
	pending []byte
}

func (b *base85Lines) Write(p []byte) (int, error) {
	for i, c := range p {
		b.pending = append(b.pending, c)
		if len(b.pending) == len(lineLengths) {
			if err := b.endLine(); err != nil {
				return i, err
			}
		}
	}
	return len(p), nil
}

func (b *base85Lines) endLine() error {
	if len(b.pending) == 0 {
		return nil
	}
	line := append(b.out.AvailableBuffer(), lineLengths[len(b.pending)-1])
	for group := range slices.Chunk(b.pending, 4) {
		var padded [4]byte
		var digits [5]byte
		copy(padded[:], group)
		for i, value := len(digits)-1, binary.BigEndian.Uint32(padded[:]); i >= 0; i, value = i-1, value/85 {
			digits[i] = base85Digits[value%85]
		}
		line = append(line, digits[:]...)
	}
	b.pending = b.pending[:0]
	_, err := b.out.Write(append(line, '\n'))
	return err
}
