package check_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/check"
)

func TestAStoredResultKeepsEveryField(t *testing.T) {
	const stored = `{"command":"make test","result":"timed_out","exit":2,"took":"1.5s",` +
		`"log":{"name":"02.log","sha256":"ab"},"denied":["a.example:443"],"setup":true,"unbuilt":true,` +
		`"withheld":[{"kind":"variable","subject":"X","setting":"env: [X]","cause":true}],` +
		`"unrun":"why","rewrote":true,"screenshots":[{"scenario":"home","name":"02.png","sha256":"cd"}]}`
	var result check.Result
	if err := json.Unmarshal([]byte(stored), &result); err != nil {
		t.Fatal(err)
	}
	if again, err := json.Marshal(result); err != nil || string(again) != stored {
		t.Errorf("it is stored again as %s (%v)", again, err)
	}
	if result.Status != check.TimedOut || !check.HasCause(result.Withheld) {
		t.Errorf("it reads as %+v", result)
	}
}

func TestOnlyPassedAndSkippedAreNotRed(t *testing.T) {
	for status, red := range map[check.Status]bool{
		check.Passed: false, check.Skipped: false,
		check.Failed: true, check.TimedOut: true, check.NotStarted: true, "": true, "unknown": true,
	} {
		if got := (check.Result{Status: status}).Red(); got != red {
			t.Errorf("%q: red is %v", status, got)
		}
	}
}

func TestAHintSaysHowToProvideWhatIsMissing(t *testing.T) {
	for hint, ending := range map[check.Hint]string{
		{Kind: check.MissingTool, Subject: "jq"}:                              "program jq; install it in a folder on your PATH",
		{Kind: check.MissingVariable, Subject: "X", Setting: "env: [X]"}:      "`env: [X]` in .landrail/config.yaml and run `landrail trust`",
		{Kind: check.IgnoredFolder, Subject: "d", Setting: "dependencies: d"}: "`dependencies: d` in .landrail/config.yaml",
	} {
		if !strings.HasSuffix(hint.String(), ending) {
			t.Errorf("%q does not end in %q", hint, ending)
		}
	}
}
