package step

import (
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

func TestACheckEndsInTheStatusThatItsExitMeans(t *testing.T) {
	for _, tc := range []struct {
		name    string
		c       config.Check
		backend fakeSandbox
		want    check.Status
		log     string
	}{
		{"pass", config.Check{Run: "make"}, fakeSandbox{output: "ok"}, check.Passed, "$ make\nok"},
		{"fail", config.Check{Run: "make"}, fakeSandbox{status: 2}, check.Failed, "$ make\n"},
		{"no program", config.Check{Run: "make"}, fakeSandbox{status: 127}, check.NotStarted, "$ make\n"},
		{"hang", config.Check{Run: "make", Timeout: config.Duration(time.Millisecond)}, fakeSandbox{hangs: true}, check.TimedOut, "ended the check"},
		{"bad syntax", config.Check{Run: "make ("}, fakeSandbox{}, check.NotStarted, "did not run this"},
		{"hook with bad syntax", config.Check{Run: "make (", Hook: "/hook"}, fakeSandbox{}, check.NotStarted, "did not run this"},
		{"secret in the output", config.Check{Run: "env"}, fakeSandbox{output: "key=" + testSecret}, check.Passed, "key="},
	} {
		t.Run(tc.name, func(t *testing.T) {
			p := newPerformer(t, Deps{Sandbox: &tc.backend})
			var log strings.Builder
			result, err := p.runCheck(t.Context(), run.Access{}, sandbox.Spec{Dir: "/repo"}, tc.c, p.runnerFor(tc.c), &log)
			noError(t, err)
			if result.Status != tc.want {
				t.Errorf("got %s, want %s", result.Status, tc.want)
			}
			if !strings.Contains(log.String(), tc.log) || strings.Contains(log.String(), testSecret) {
				t.Errorf("the log is %q; want %q in it, and no secret", log.String(), tc.log)
			}
		})
	}
}

func TestAHookThatLostItsProgramHasNotPassed(t *testing.T) {
	for mode, want := range map[config.Hooks]check.Status{"": check.Skipped, config.HooksRequired: check.NotStarted} {
		hook := config.Check{Run: "./hook", Hook: "/hook", Hooks: mode}
		result := check.Result{Status: check.Passed}
		const output = "$ ./hook\n./hook: line 2: lint: command not found\n"
		noError(t, newPerformer(t, Deps{}).runnerFor(hook).confirmPass(t.Context(), run.Terms{}, nil, output, &result))
		if result.Status != want || result.Unrun == "" {
			t.Errorf("with hooks %q got %+v, want %s with a reason", mode, result, want)
		}
	}
}

func TestACheckStepSkipsChecksWhosePathsAreUntouched(t *testing.T) {
	private, terms := newRepo(t)
	terms.Checks = []config.Check{{Run: "docs", Paths: []string{"docs/**"}}, {Run: "test"}}
	backend := &fakeSandbox{status: 1}
	p := newPerformer(t, Deps{Repo: private, Sandbox: backend})

	event, err := p.Perform(t.Context(), pending(run.Check, terms), nil)
	noError(t, err)
	results := event.(run.Checked).Results
	if results[0].Status != check.Skipped || results[1].Status != check.Failed || len(backend.specs) != 1 {
		t.Errorf("got %+v from %d sandboxes, want the first check skipped and the second failed", results, len(backend.specs))
	}
}
