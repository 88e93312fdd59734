package web

import "testing"

func TestAHeadCountsLinesAcrossWrites(t *testing.T) {
	h := head{room: 100, lines: 2}
	for _, text := range []string{"a\nb", "b\nc\n", "d"} {
		_, _ = h.Write([]byte(text))
	}
	if h.kept.String() != "a\nbb\n" || !h.cut {
		t.Errorf("kept %q, cut %v", h.kept.String(), h.cut)
	}
}

func TestAHeadKnowsWhenItCuts(t *testing.T) {
	h := head{room: 4, lines: 1}
	for _, write := range []struct {
		text string
		cut  bool
	}{{"ab", false}, {"cd", false}, {"e", true}, {"", true}} {
		if n, _ := h.Write([]byte(write.text)); n != len(write.text) || h.cut != write.cut {
			t.Errorf("after %q: took %d, cut %v", write.text, n, h.cut)
		}
	}
	if h.kept.String() != "abcd" {
		t.Errorf("kept %q", h.kept.String())
	}
}
