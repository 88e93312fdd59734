package yamldoc

import (
	"runtime"
	"strings"
	"testing"
)

func TestADenseMegabyteCostsLittle(t *testing.T) {
	fill := func(unit string) string { return strings.Repeat(unit, 1<<20/len(unit)) }
	for name, text := range map[string]string{
		"a list on a line": "a: [" + fill("a,") + "a]",
		"a list of lines":  fill("-\n"),
		"keys":             fill("a:\n"),
		"nesting":          fill("["),
		"block nesting":    fill("- "),
		"documents":        fill("---\n"),
		"no commas":        "[" + fill("'' "),
		"anchors":          fill("&a "),
		"aliases":          "a: &a [" + strings.Repeat("[],", 999) + "[]]\nb: [" + strings.Repeat("*a,", 400) + "*a]",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Parse(text)
		runtime.ReadMemStats(&after)
		if spent := (after.TotalAlloc - before.TotalAlloc) >> 20; err == nil || spent > 32 {
			t.Errorf("%s: took %d MiB, and gave the error %v", name, spent, err)
		}
	}
}
