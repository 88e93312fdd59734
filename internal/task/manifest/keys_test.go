package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/manifest"
)

// withKeys is a manifest that is both JSON and YAML. The top's keys are on line 2, the workflow's on 3 and the task's on 5.
func withKeys(version, top, workflow, task string) string {
	return fmt.Sprintf(`{"version": %q,
 %s
 "workflows": [{"id": "w", "name": "w", %s
  "tasks": [{"id": "t", "name": "t", "target": {"session_target": "shell"}, "schedule": {"cron": "x"},
   %s
   "shell": {"program": "true"}}]}]}`, version, top, workflow, task)
}

func TestAKeyThatWouldNotGovernIsAnError(t *testing.T) {
	const profile = `"identity_profiles": [{"id": "p", "provider": "file-bearer", %s}],`
	for _, c := range []struct{ top, workflow, task, want string }{
		{task: `"apporval": {"policy": "manual"},`, want: "did you mean approval?"},
		{task: `"APPROVAL": {"policy": "manual"},`, want: "did you mean approval?"},
		{task: `"approval ": null,`, want: "did you mean approval?"},
		{task: `"approval": {"polcy": "manual"},`, want: "did you mean policy?"},
		{task: `"approval": {"mode": "manual"},`, want: "is not a known key"},
		{task: `"contract": {"allowedPaths": ["a"]},`, want: "did you mean allowed_paths?"},
		{task: `"contract": {"offline": true},`, want: "is not a known key"},
		{task: `"on_failure": {"prompt": "p", "contarct": {}},`, want: "did you mean contract?"},
		{task: `"network": "none",`, want: "did you mean a task's contract.network?"},
		{task: `"approval": null, "policy": "manual",`, want: "did you mean a task's approval.policy?"},
		{task: `"needsApproval": true,`, want: "is not a known key"},
		{task: `"gate": {"policy": "manual"},`, want: "is not a known key"},
		{task: `"approval": {"policy": "manual"}, "approval": {},`, want: `"approval" is given twice`},
		{task: `"contract": {"network": "none", "netw\u006frk": null},`, want: `"network" is given twice`},
		{task: `"contract": {"network": "none", "Network": "unrestricted"},`, want: "did you mean network?"},
		{workflow: `"approval": {"policy": "manual"},`, want: "did you mean a task's approval?"},
		{top: `"contract": {"network": "none"},`, want: "did you mean a task's contract?"},
		{top: `"defaults": {"contract": {"network": "none"}},`, want: "is not a known key"},
		{top: fmt.Sprintf(profile, `"auth": {"inputs": {"token_file": "a"}}, "provider_config": {"token_file": "b"}`), want: "did you mean auth.provider_config?"},
		{top: fmt.Sprintf(profile, `"auth": {"inputs": {"token_file": "a", "tokenfile": "b"}}`), want: "did you mean token_file?"},
		{top: fmt.Sprintf(profile, `"auth": {"inputs": {"token_file": {"value_from": {"env": "A", "ENV": "B"}}}}`), want: "did you mean env?"},
		{top: `"authorization_profiles": [{"id": "p", "provider": "none", "provider_config": {"approval": {}}}],`, want: "a task's approval?"},
	} {
		line := map[string]string{c.top: "line 2", c.workflow: "line 3", c.task: "line 5"}[c.top+c.workflow+c.task]
		for _, version := range []string{"0.1", "0.2"} {
			text := withKeys(version, c.top, c.workflow, c.task)
			for syntax, text := range map[string]string{"JSON": text, "YAML": "--- " + text} {
				_, report := manifest.Load([]byte(text), identity.Check)
				if got := fmt.Sprint(report.Errors); !strings.Contains(got, c.want) || !strings.Contains(got, line) {
					t.Errorf("%s%s%s in %s of %s: got %s, want %q and %s", c.top, c.workflow, c.task, syntax, version, got, c.want, line)
				}
			}
		}
	}
}

func TestAMergeKeyIsGivenOnce(t *testing.T) {
	text := "--- " + withKeys("0.2", "", "", `<<: {approval: {}}, <<: {approval: {policy: manual}},`)
	if _, report := manifest.Load([]byte(text)); !strings.Contains(fmt.Sprint(report.Errors), `line 5: the key "<<" is given twice`) {
		t.Errorf("got %v", report.Errors)
	}
}

func TestTheOldVersionKeepsRoomForNotes(t *testing.T) {
	text := withKeys("0.1", `"name": "n", "x-defaults": {"contract": {}}, "metadata": {"team": "a"},`, `"owner": "ada", "tags": ["a"],`,
		`"description": "d", "ticket": 7, "contract": {"$comment": "c"},`)
	if _, report := manifest.Load([]byte(text)); !report.OK || len(report.Warnings) != 8 {
		t.Errorf("got %v and the warnings %v", report.Errors, report.Warnings)
	}
}
