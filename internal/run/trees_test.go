package run_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/run"
)

// A person and a worker know the same trees by different ids, and must still agree on every decision.
func TestARunUnderOtherTreeIDsIsTheSameRun(t *testing.T) {
	treeID := regexp.MustCompile(`"(` + strings.Join(append([]string{newTestsTree, "moved000"}, trees...), "|") + `)"`)
	always(t, func() func(*world, run.State, run.Event) bool {
		var other run.State
		return func(w *world, _ run.State, event run.Event) bool {
			_, before, _ := run.Encode(event)
			mapped, _ := run.MapTrees(event, func(tree string) (string, error) { return strings.ToUpper(tree), nil })
			_, after, _ := run.Encode(event)
			got, _ := json.Marshal(mapped)
			want := treeID.ReplaceAllStringFunc(string(before), strings.ToUpper)
			if string(got) != want || string(after) != string(before) {
				w.Fatalf("mapping %s\ngave %s\nand left %s", before, got, after)
			}
			if err := run.Admit(other, mapped); err != nil {
				w.Fatalf("%s is refused: %v", got, err)
			}
			if other = run.Apply(other, mapped); other.Status != w.state.Status {
				w.Fatalf("%s leads to %s, not %s", got, other.Status, w.state.Status)
			}
			return want != string(before)
		}
	})
}
