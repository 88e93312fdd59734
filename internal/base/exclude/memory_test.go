package exclude_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/exclude"
)

func TestAMegabyteOfPatternsCostsLittle(t *testing.T) {
	text := strings.Repeat(strings.Repeat("a", 127)+"\n", 8<<10)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	list := exclude.Parse(text)
	runtime.ReadMemStats(&after)
	if spent := (after.TotalAlloc - before.TotalAlloc) >> 20; len(list) != 8<<10 || spent > 64 {
		t.Errorf("%d patterns took %d MiB", len(list), spent)
	}
}
