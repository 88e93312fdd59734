package shell

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/redact"
)

func TestExcerptHasTheStartAndTheTrueEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, size := range []int{0, 64, 65, MaxExcerpt, 3 * MaxExcerpt, outputLimit + 1000} {
		var all strings.Builder
		for n := 0; all.Len() < size; n++ {
			fmt.Fprintln(&all, n)
		}
		text, out := all.String()[:size], newStream(redact.New(), nil)
		for rest := text; rest != ""; {
			n := min(len(rest), 1+random.IntN(2*MaxExcerpt))
			if _, err := out.Write([]byte(rest[:n])); err != nil {
				t.Fatal(err)
			}
			rest = rest[n:]
		}
		result := newResult(out, newStream(redact.New(), nil), 0)
		for _, limit := range []int{64, MaxExcerpt} {
			want := text
			if size > limit {
				want = fmt.Sprintf("%s\n[%d bytes are left out here]\n%s", text[:limit/4], size-limit, text[size-limit/4*3:])
			}
			if got, _ := result.Excerpts(limit, strings.Clone); got != want {
				t.Errorf("the excerpt of %d from %d bytes is wrong", limit, size)
			}
		}
	}
}
