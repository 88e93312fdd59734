package step

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestMarkerSearch(t *testing.T) {
	id, long := strings.Repeat("a1", 20), strings.Repeat("x", 3*markerLength)
	for text, want := range map[string]bool{
		"<<<<<<< " + id + "\r\nours\n":   true,
		long + "\n\n>>>>>>> " + id:       true,
		">>>>>>> " + id + ":" + long:     true,
		"<<<<<<< HEAD\n=======\n":        false,
		long + "<<<<<<< " + id + "\n":    false,
		"Title\n=======\n> " + id + "\n": false,
	} {
		for _, in := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			var search markerSearch
			if _, err := io.Copy(&search, in); err != nil || search.found != want {
				t.Errorf("%q: found %v, want %v (%v)", text, search.found, want, err)
			}
		}
	}
}
