package step

import (
	"bytes"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// markerLength is enough of a line to tell a conflict marker.
const markerLength = 128

// The store's merges label each side with a commit id. A marker with another label is somebody's example.
var conflictMarker = lazyregexp.New(`^(<{7,}|>{7,}) [0-9a-f]{40}`)

// A markerSearch looks for a conflict marker in the text that is written to it, in bounded memory.
type markerSearch struct {
	start []byte // of the current line
	found bool
}

func (m *markerSearch) Write(text []byte) (int, error) {
	for line := range bytes.Lines(text) {
		m.start = append(m.start, line[:min(len(line), markerLength-len(m.start))]...)
		if first := m.start[0]; !m.found && (first == '<' || first == '>') {
			m.found = conflictMarker().Match(m.start)
		}
		if line[len(line)-1] == '\n' {
			m.start = m.start[:0]
		}
	}
	return len(text), nil
}
