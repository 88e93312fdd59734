package manifest

import (
	"strings"
	"testing"
)

func TestCheckingStopsAfterManyErrors(t *testing.T) {
	// Four kilobytes of aliases stand for 290,000 tasks, and each lacks everything.
	text := "version: \"0.2\"\nworkflows:\n- &w {id: w, name: W, tasks: [" + strings.Repeat("{},", 999) + "{}]}\n" +
		strings.Repeat("- *w\n", 290)
	m, report := Load([]byte(text))
	if m != nil || len(report.Errors) != maxProblems+1 {
		t.Fatalf("got %d errors, want %d", len(report.Errors), maxProblems+1)
	}
	if last := report.Errors[maxProblems].Message; !strings.Contains(last, "only the first 1000") {
		t.Errorf("the last error is %q", last)
	}
}
