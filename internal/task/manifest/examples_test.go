package manifest_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/manifest"
)

// example reads one of agentcli's own files, which are not part of this repository. They are never run.
func example(t *testing.T, name string) []byte {
	t.Helper()
	dir := cmp.Or(os.Getenv("LANDRAIL_TEST_AGENTCLI_EXAMPLES"), "../../../../shared/data/agentcli-examples")
	if _, err := os.Stat(dir); err != nil {
		t.Skip("agentcli's examples are absent; name their folder in LANDRAIL_TEST_AGENTCLI_EXAMPLES")
	}
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestAgentcliExamples(t *testing.T) {
	refusals := map[string]string{
		"superseded/authorization-proof.json":         "$.authorization_proof_profiles[0]: the method jwt needs something to trust: public_key or jwks_uri",
		"superseded/public-shell-failure-triage.json": "$.workflows[0].tasks[0].on_failure.delivery.to: is required when the mode is announce",
	}
	rows := regexp.MustCompile(`(?m)^\| (\S+\.json) \|.*\| (sha256:\w+) \|`).FindAllStringSubmatch(string(example(t, "README.md")), -1)
	if len(rows) < 9 {
		t.Fatalf("the README lists only %d files", len(rows))
	}
	for _, row := range rows {
		name, digest := row[1], row[2]
		m, report := manifest.Load(example(t, name), identity.Check)
		if want := refusals[name]; want != "" {
			if len(report.Errors) != 1 || report.Errors[0].String() != want {
				t.Errorf("%s: got %v, want %s", name, report.Errors, want)
			}
			continue
		}
		if !report.OK || m.Digest != digest {
			t.Errorf("%s: %v, or not the digest %s", name, report.Errors, digest)
			continue
		}
		converted, err := m.Convert()
		if _, report := manifest.Load(converted, identity.Check); err != nil || !report.OK {
			t.Errorf("%s, converted: %v, %v", name, err, report.Errors)
		}
	}
}

func TestAgentcliConformanceDigest(t *testing.T) {
	var fixture struct {
		Manifest json.RawMessage
		Expected struct {
			Digest string `json:"manifest_digest"`
		}
	}
	if err := json.Unmarshal(example(t, "fixtures/handoff-v4-conformance.json"), &fixture); err != nil {
		t.Fatal(err)
	}
	if m, report := manifest.Load(fixture.Manifest); !report.OK || m.Digest != fixture.Expected.Digest {
		t.Errorf("%v, or not the digest %s", report.Errors, fixture.Expected.Digest)
	}
}
