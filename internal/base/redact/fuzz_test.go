package redact

import (
	"slices"
	"strings"
	"testing"
)

func FuzzStream(f *testing.F) {
	const secret = "hunter2/hunter2+x"
	f.Add("aHVudGVyMi9odW50\nZXIyK3g= hunter2%2F", "hunter2", uint8(3))
	f.Fuzz(func(t *testing.T, before, after string, size uint8) {
		r, text := New(secret), before+secret+after
		var pieces strings.Builder
		w := r.Writer(&pieces)
		for piece := range slices.Chunk([]byte(text), int(size)+1) {
			_, _ = w.Write(piece)
		}
		w.Close()
		if whole := r.String(text); whole != pieces.String() || strings.Contains(whole, secret) {
			t.Errorf("%q gives %q whole, and %q in pieces", text, whole, pieces.String())
		}
	})
}
