package openclaw

import (
	"strings"
	"testing"
)

// The verdicts are those of croner 10, the scheduler's parser.
func TestCronLinesThatTheSchedulerWouldNotFire(t *testing.T) {
	for line, want := range map[string]bool{
		"*/5 * * * *": false, "5-59/15 * * * *": false, "0 0 9 * * *": false, "0 0 L * *": false, "@daily": false,
		"0 0 * * 5#2": false, "0 0 29 2 *": false, "0 0 30 2 1": false, "0 0 9 * * * 2030": false,
		"@every 90s": true, "5/15 * * * *": true, "0 0 * * 1,mon/2": true, "/5 * * * *": true,
		"TZ=UTC 0 9 * * *": true, "0 0 30 2 *": true, "0 0 31 4,6 *": true,
	} {
		if got := refused(t, strings.Replace(root("T", "p"), "0 0 * * *", line, 1)); len(got) > 0 != want {
			t.Errorf("%q: refused %q, want a refusal: %t", line, got, want)
		}
	}
}

func TestAComplaintIsOneLine(t *testing.T) {
	for _, c := range []struct{ stdout, stderr, want string }{
		{"", "file:///x/jobs.js:1\n  throw new Error(`a: ${b}`);\n  ^\n\nTypeError: bad step\n    at x (y:1:1)\n", "bad step"},
		{`{"ok":false,"error":"Unknown command"}`, "", "Unknown command"},
		{"", "\nnpm error missing\nnpm error log\n", "npm error missing"},
		{"", strings.Repeat("x", 1000), strings.Repeat("x", 300)},
		{"", "", "it gave no reason"},
	} {
		if got := complaint([]byte(c.stdout), c.stderr); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
