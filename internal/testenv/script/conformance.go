package script

import (
	"os"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// conforming marks the scripts that must pass on every engine.
var conforming = regexp.MustCompile(`(?m)^conform$`)

// RunOnTemporal runs those of the scripts that are in the conformance suite, with a team's worker doing the steps.
// Run runs the same scripts on the embedded engine.
func RunOnTemporal(t *testing.T, files []string) {
	var suite []string
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if conforming.Match(text) {
			suite = append(suite, file)
		}
	}
	if len(suite) == 0 {
		t.Fatal("no script is in the conformance suite")
	}
	run(t, suite, true)
}

// conform puts the script on the engine under test.
func conform(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) > 0, "conform")
	if worldOf(ts).onTemporal {
		team(ts, false, []string{"north"})
		worker(ts, false, []string{"north"})
	}
}

// conformed requires that the engine under test did each of the script's runs.
func conformed(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) > 0, "conformed")
	want := ""
	if worldOf(ts).onTemporal {
		want = "north"
	}
	ts.Check(ts.Exec("landrail", "list", "--json"))
	ids := gjson.Get(ts.ReadFile("stdout"), "runs.#.id").Array()
	if len(ids) == 0 {
		ts.Fatalf("there is no run")
	}
	for _, id := range ids {
		_ = ts.Exec("landrail", "status", id.String(), "--json") // its exit status is the run's
		report := gjson.Parse(ts.ReadFile("stdout"))
		if got := report.Get("team.workers.0").Str; got != want || report.Get("id").String() != id.String() {
			ts.Fatalf("run %s was done by the worker %q, want %q", id, got, want)
		}
	}
}
