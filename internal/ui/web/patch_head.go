package web

import (
	"bytes"
	"strings"
)

// A head keeps the start of what is written to it.
type head struct {
	kept        strings.Builder
	room, lines int // the bytes and the lines that it still takes
	cut         bool
}

func (h *head) Write(p []byte) (int, error) {
	n := 0
	for line := range bytes.Lines(p[:min(len(p), h.room)]) {
		if h.lines == 0 {
			break
		}
		n += len(line)
		if bytes.HasSuffix(line, []byte("\n")) {
			h.lines--
		}
	}
	h.kept.Write(p[:n])
	h.room, h.cut = h.room-n, h.cut || n < len(p)
	return len(p), nil
}
