package policy

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/proof"
	"github.com/landrail/landrail/internal/testenv"
)

// verdict is a refusal's code, or else the outcome, with a mark for a warning.
func verdict(d Decision, err error) string {
	switch {
	case err != nil && d.Outcome == Deny:
		return string(fault.From(err).Code)
	case d.Warning != "":
		return string(d.Outcome) + "!"
	}
	return string(d.Outcome)
}

func TestTrust(t *testing.T) {
	for _, test := range []struct {
		level, ceiling                manifest.Level
		enforcement, escalation, want string
	}{
		{"supervised", "", "strict", "", "permit"},
		{"autonomous", "", "strict", "human-approval", "permit"},
		{"restricted", "", "strict", "", "trust_level_insufficient"},
		{"", "", "strict", "fail", "trust_level_insufficient"},
		{"autonomous", "restricted", "strict", "", "trust_level_insufficient"},
		{"restricted", "", "strict", "log-and-proceed", "trust_level_insufficient"},
		{"restricted", "", "strict", "human-approval", "require-escalation"},
		{"restricted", "", "advisory", "fail", "permit!"},
		{"restricted", "", "none", "log-and-proceed", "permit!"},
		{"restricted", "", "", "", "permit"},
	} {
		task := manifest.Task{
			Contract: manifest.Contract{RequiredTrustLevel: "supervised", TrustEnforcement: test.enforcement},
			Identity: &manifest.Identity{Trust: manifest.Trust{Constraints: manifest.TrustConstraints{MaxAutonomy: test.ceiling, Escalation: test.escalation}}},
		}
		if got := verdict(Trust(task, test.level)); got != test.want {
			t.Errorf("%v: got %s", test, got)
		}
	}
}

const rules = `package t
yes := true
no := false
object := {"allow": true}
reasoned := {"allow": false, "reason": "not on a Friday"}
loose := {"allow": "true"}
number := 1
escalate := "require-escalation"
word := "go"
undefined if input.nothing
conflict := 1 if input.source
conflict := 2 if input.source
defaults if input == {
	"source": {"workflow_id": "w", "task_id": "deploy"},
	"identity": {"principal": "ada", "trust_level": "restricted"},
	"contract": {"required_trust_level": null, "allowed_paths": null},
	"command": {"program": "rm", "args": ["a"]},
}
chosen if {
	not input.command
	input.resource == null
	input.trust == {"declared_level": "supervised", "effective_level": "restricted"}
	input.actor.org_id == "attested"
	input.actor.run_id == "declared"
	input.step_up.verified
	input.step_up.step_up_policy == "strong"
}
`

// startOPA returns the address of the rules, and a function that stops the server.
func startOPA(t *testing.T) (string, func()) {
	opa, path := testenv.Installed(t, "opa"), filepath.Join(t.TempDir(), "rules.rego")
	if err := os.WriteFile(path, []byte(rules), 0o600); err != nil {
		t.Fatal(err)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().String()
	free.Close()
	server := exec.Command(opa, "run", "--server", "--skip-version-check", "--log-level=error", "--addr", address, path)
	server.Env, server.Stderr = testenv.Env(t), t.Output()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	stop := func() { _, _ = server.Process.Kill(), server.Wait() }
	t.Cleanup(stop)
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(20 * time.Millisecond) {
		if response, err := http.Get("http://" + address + "/health"); err == nil {
			response.Body.Close()
			return "http://" + address + "/v1/data/t/", stop
		}
	}
	t.Fatal("OPA did not start")
	return "", nil
}

func TestRealOPA(t *testing.T) {
	address, stop := startOPA(t)
	ask := func(ctx context.Context, rule string, auth manifest.Authorization) (Decision, error) {
		endpoint, _ := json.Marshal(address + rule)
		auth.Provider, auth.ProviderConfig = "opa", manifest.Object{"endpoint": endpoint}
		return Ask(ctx, nil, manifest.Task{
			Workflow: "w", ID: "deploy", Shell: &manifest.Shell{Program: "rm", Args: []string{"a"}}, Authorization: &auth,
			Identity: &manifest.Identity{
				Trust:   manifest.Trust{Level: "supervised"},
				Subject: manifest.Subject{Attributes: manifest.Object{"org_id": []byte(`"declared"`), "run_id": []byte(`"declared"`)}},
			},
		}, Facts{"ada", "restricted", &proof.Summary{Verified: true, Claims: manifest.Object{"org_id": []byte(`"attested"`), "step_up_policy": []byte(`"strong"`)}}})
	}
	check := func(auth manifest.Authorization, wants map[string]string) {
		t.Helper()
		for rule, want := range wants {
			if d, err := ask(t.Context(), rule, auth); verdict(d, err) != want {
				t.Errorf("%s: got %+v, %v; want %s", rule, d, err, want)
			}
		}
	}
	const denied, failed = "authorization_denied", "authorization_error"
	warn := manifest.Authorization{OnError: "warn"}
	check(manifest.Authorization{}, map[string]string{
		"yes": "permit", "object": "permit", "defaults": "permit", "escalate": "require-escalation", "conflict": failed,
		"no": denied, "loose": denied, "number": denied, "word": denied, "undefined": denied, "chosen": denied,
	})
	check(manifest.Authorization{Request: manifest.Request{Include: []string{"trust", "actor", "step_up", "resource"}}}, map[string]string{"chosen": "permit"})
	check(manifest.Authorization{Decision: manifest.Decision{AllowValues: []string{"go"}}}, map[string]string{"word": "permit", "yes": denied, "escalate": denied})
	check(warn, map[string]string{"conflict": "permit!", "no": denied, "undefined": denied})
	check(manifest.Authorization{OnError: "warn", Request: manifest.Request{Include: []string{"comand"}}}, map[string]string{"yes": failed})
	if _, err := ask(t.Context(), "reasoned", warn); err == nil || !strings.Contains(err.Error(), "not on a Friday") {
		t.Errorf("the reason is lost: %v", err)
	}
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if d, err := ask(interrupted, "yes", warn); err == nil || d.Outcome != Deny {
		t.Errorf("an interrupt gave %+v", d)
	}
	stop()
	check(manifest.Authorization{}, map[string]string{"yes": failed})
	check(warn, map[string]string{"yes": "permit!"})
}
