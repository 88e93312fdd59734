package manifest

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/checksum"
)

func TestConvertKeepsEachTasksPrincipal(t *testing.T) {
	data, err := mustLoad(t, flat).Convert()
	if err != nil {
		t.Fatal(err)
	}
	m := mustLoad(t, string(data))
	task := m.Workflows[0].Tasks[0]
	same(t, "version", m.Version, "0.2")
	same(t, "subject", task.Identity.Subject, Subject{Kind: "unknown", Principal: "bot@example.com", RunAs: "root"})
	same(t, "a profile beside the workflow's", task.Identity.Ref, "converted-bot-example-com-2")
	same(t, "proof", *task.Proof, Proof{Ref: "legacy-oidc-pipeline-" + checksum.Of([]byte("oidc:pipeline"))[7:17], Method: "none"})
}

func TestMerge(t *testing.T) {
	first, renamed := mustLoad(t, release(t)), strings.Replace(release(t), "id: release", "id: other", 1)
	data, err := Merge(first, mustLoad(t, renamed))
	if err != nil {
		t.Fatal(err)
	}
	merged := mustLoad(t, string(data))
	same(t, "workflows", merged.Workflows, append(first.Workflows, mustLoad(t, renamed).Workflows...))
	for want, other := range map[string]string{
		"both have a workflow release": release(t),
		"convert the older":            flat,
		"identity profile deployer":    strings.Replace(renamed, "DEPLOY_TOKEN", "OTHER", 1),
	} {
		if _, err := Merge(first, mustLoad(t, other)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPlanHoldsNoSecretAndChangesNoTask(t *testing.T) {
	text := strings.NewReplacer("{vault: release-proof}", "{command: echo planted}", "DEPLOY_TOKEN", "planted", "policy.invalid", "planted.invalid",
		"team: ops", "team: planted").Replace(release(t))
	m := mustLoad(t, text)
	plan := m.Compile(true)
	if data, err := json.Marshal(plan); err != nil || strings.Contains(string(data), "planted") {
		t.Errorf("%v: %s", err, data)
	}
	same(t, "tasks", m.Workflows, mustLoad(t, text).Workflows)
	id := func(task string) string { return checksum.Of([]byte("release:" + task))[7:39] }
	same(t, "edges", plan.Workflows[0].Edges, []Edge{
		{id("build"), id("build.failure"), "failure", "contains:error", 3},
		{id("build"), id("publish"), "success", `regex:(?<=built )\d+`, 0},
	})
}
