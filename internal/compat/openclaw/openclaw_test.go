package openclaw

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/manifest"
)

// refused compiles a workflow of tasks, and names what the scheduler cannot honour.
func refused(t *testing.T, tasks string) (features []string) {
	t.Helper()
	m, report := manifest.Load([]byte(`{"version":"0.2","workflows":[{"id":"w","name":"W","tasks":[`+tasks+`]}]}`), identity.Check)
	if !report.OK {
		t.Fatal(report.Errors)
	}
	_, err := Compile(m, false)
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		for _, mismatch := range refusal.Mismatches {
			features = append(features, mismatch.Feature)
		}
	} else if err != nil {
		t.Fatal(err)
	}
	return features
}

func root(name, prompt string) string {
	return fmt.Sprintf(`{"id":"t0","name":"%s","prompt":"%s","target":{"session_target":"isolated"},"schedule":{"cron":"0 0 * * *"}}`, name, prompt)
}

func chain(triggers int) string {
	tasks := root("T", "p")
	for i := range triggers {
		tasks = fmt.Sprintf(`{"id":"t%d","name":"T","prompt":"p","target":{"session_target":"isolated"},"trigger":{"parent":"t%d","on":"success"}},`, i+1, i) + tasks
	}
	return tasks
}

func TestTheSchedulersLimitsAtTheirEdges(t *testing.T) {
	for _, c := range []struct{ name, tasks, want string }{
		{"longest name", root(strings.Repeat("é", 200), "p"), ""},
		{"a name counted in UTF-16", root(strings.Repeat("😀", 100)+"x", "p"), "name"},
		{"longest prompt", root("T", strings.Repeat("x", 100_000)), ""},
		{"a longer prompt", root("T", strings.Repeat("x", 100_001)), "payload_message"},
		{"more bytes than an argument holds", root("T", strings.Repeat("日", 50_000)), "size"},
		{"longest chain", chain(10), ""},
		{"a longer chain", chain(11), "trigger.parent"},
	} {
		if got := refused(t, c.tasks); !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s: refused %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAFolderIsNeverAnOption(t *testing.T) {
	if got, want := commandLine("-P", "ls"), `cd './-P' && 'ls'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzSanitize(f *testing.F) {
	for _, seed := range []string{"plain", "``````````", "`\x1b[0m``", "`\x00`\x00`"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := sanitize(text); strings.Contains(got, "```") || strings.ContainsAny(got, "\x1b\x00") {
			t.Fatalf("%q became %q", text, got)
		}
	})
}
