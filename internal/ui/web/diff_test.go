package web

import (
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/agent"
)

func TestALongFileIsFoldedUnlessAFindingIsInIt(t *testing.T) {
	added := func(name string, lines int) string {
		return "diff --git a/" + name + " b/" + name + "\n@@ -0,0 +1 @@\n" + strings.Repeat("+x\n", lines)
	}
	got := files(added("lock", rowsUnfolded)+added("long", rowsUnfolded)+added("short", 3), []agent.Finding{{Path: "./long", Line: 2}, {Path: "lock"}})
	if got[0].Open || !got[1].Open || !got[2].Open {
		t.Errorf("open: %v, %v, %v", got[0].Open, got[1].Open, got[2].Open)
	}
	if row := got[1].Rows[2]; row.New != 2 || len(row.Findings) != 1 {
		t.Errorf("the second line is %+v", row)
	}
}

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
