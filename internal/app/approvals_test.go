package app

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/sandboxtest"
)

const withValueCommand = `{"version": "0.2",
 "identity_profiles": [{"id": "p", "provider": "stripe-api-key", "auth": {"provider_config":
  {"key_strategy": "precreated", "account_mode": "test", "permission_sets": {"all": {"key_command": "./key"}}}}}],
 "workflows": [{"id": "w", "name": "w", "tasks": [{"id": "t", "name": "t", "target": {"session_target": "shell"},
  "schedule": {"cron": "0 0 * * *"}, "shell": {"program": "true"}, "identity": {"ref": "p"}, "approval": {"policy": "manual"}}]}]}`

func TestOnlyAGrantStoredWithoutValueFilesHoldsWithoutThem(t *testing.T) {
	sandboxtest.Backend(t)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, dir := t.Context(), t.TempDir()
	a := newApp(t, testenv.Env(t), dir)
	m, err := a.Tasks.LoadManifest(withValueCommand, nil)
	must(err)
	exec := func() *execute.Execution {
		report, err := a.Tasks.RunTasks(ctx, tasks.Request{Source: withValueCommand, Task: "t"}, tasks.Watcher{})
		must(err)
		return report.Tasks[0].Execution
	}

	// The script that appears after an approval was not approved.
	_, _, err = a.Tasks.ApproveTask(ctx, m, tasks.TaskChoice{Task: "t"}, tasks.Signoff{})
	must(err)
	must(os.WriteFile(filepath.Join(dir, "key"), []byte("echo sk_test_0123456789\n"), 0o700))
	if x := exec(); x.OK || x.Code != fault.ApprovalRequired {
		t.Fatalf("got %v, want a request for an approval", x.Error)
	}

	task := m.Workflows[0].Tasks[0]
	binding, err := a.Site.Bind(m, task, 0, "")
	must(err)
	binding.ValueFiles = nil
	terms, err := approval.TermsOf(task)
	must(err)
	store, err := a.request.ApprovalStore(ctx)
	must(err)
	signer, err := a.request.Signer(ctx, "")
	must(err)
	trust, err := a.request.AllowedSigners("")
	must(err)
	grant, err := store.Grant(ctx, binding, terms, approval.Approver{Signer: signer, Trust: trust})
	must(err)
	if x := exec(); !x.OK || x.Hash != grant.TaskHash {
		t.Errorf("got %v for %s, want the grant for %s to be spent", x.Error, x.Hash, grant.TaskHash)
	}
}
