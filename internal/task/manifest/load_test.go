package manifest

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func release(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/release.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func mustLoad(t testing.TB, text string) *Manifest {
	t.Helper()
	m, report := Load([]byte(text))
	if !report.OK {
		t.Fatalf("refused: %v", report.Errors)
	}
	return m
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func paths(problems []Problem) (all []string) {
	for _, problem := range problems {
		all = append(all, strings.TrimPrefix(problem.Path, "$.workflows[0].tasks"))
	}
	slices.Sort(all)
	return all
}

func TestInheritance(t *testing.T) {
	m := mustLoad(t, release(t))
	same(t, "warnings", paths(m.Warnings), []string{"[0].approval.required", "[0].authorization.on_error", "[0].authorization_proof.verify.required"})
	tasks := m.Workflows[0].Tasks
	build, handler, publish := tasks[0], tasks[1], tasks[2]
	raw := func(s string) json.RawMessage { return json.RawMessage(s) }

	same(t, "contract", build.Contract, Contract{
		Sandbox: "strict", Network: "restricted", AllowedHosts: []string{"api.invalid"}, AllowedPaths: []string{"dist"},
		MaxCostUSD: new(2.5), Audit: "always", TrustEnforcement: "none",
	})
	same(t, "subject", build.Identity.Subject, Subject{
		Kind: "service", Principal: "agent://déploiement", DisplayName: "Releases", Attributes: Object{"team": raw(`"build"`)},
	})
	same(t, "auth", build.Identity.Auth, Auth{
		Mode: "service", Scopes: []string{"read"}, Required: true, ProviderConfig: Object{"token_env": raw(`"DEPLOY_TOKEN"`)},
	})
	same(t, "claims", build.Proof.Claims, Object{"subject": raw(`"ci"`), "stage": raw(`"production"`)})
	same(t, "a required proof", build.Proof.Verify.Required, true)
	same(t, "on_error", build.Authorization.OnError, "deny")
	same(t, "decision", build.Authorization.Decision, Decision{AllowValues: []string{"go"}})
	same(t, "payload", build.Evidence.Payload, Payload{Bind: []string{"command"}, Context: Object{"policy_version": raw("true")}})
	same(t, "verify", *build.Verify, Verify{"test -s dist/app", 30, "error"})
	same(t, "approval", build.Approval, Approval{Policy: "manual", RiskLevel: "medium", Auto: "reject"})

	same(t, "handler", []string{handler.ID, handler.Name}, []string{"build.failure", "Build Failure Handler"})
	same(t, "its target", handler.Target, Target{"isolated", "ops", "agentTurn"})
	same(t, "its trigger", *handler.Trigger, Trigger{"build", "failure", 3, "contains:error"})
	same(t, "its paths", handler.Contract.AllowedPaths, []string{"out", "logs"})
	same(t, "its retries and approval", []any{handler.Reliability.MaxRetries, handler.Approval, handler.Enabled}, []any{0, Approval{}, true})

	same(t, "hosts with no network", publish.Contract.AllowedHosts, nil)
	same(t, "the workflow's verify", *publish.Verify, Verify{"test -d out", 5, "error"})
	same(t, "context items", publish.Budgets.MaxContextItems, 3)
}

func TestEachErrorHasItsPath(t *testing.T) {
	sample := release(t)
	for _, c := range []struct{ old, new, want string }{
		{`"0.2"`, `0.2`, "$.version"},
		{"args: [dist]", `args: [dist, 5, " ", "\e"]`, "[0].shell.args[1] [0].shell.args[2] [0].shell.args[3]"},
		{"MODE:", "1MODE:", "[0].shell.env.1MODE"},
		{"program: make", "program: make all", "[0].shell.program"},
		{"max_retries: 2", "max_retries: 1.5", "[0].reliability.max_retries"},
		{"max_retries: 2", "max_retries: 1e30", "[0].reliability.max_retries"},
		{"name: Build", "command: null", "[0].command [0].name"},
		{"{network: none}", "{netwerk: none}", "[1].contract.netwerk"},
		{"prompt: Write the release notes.", "shell: {program: ls}", "[1].prompt [1].shell"},
		{"prompt: Write the release notes.", "prompt: 7", "[1].prompt"},
		{"agent_id: ops", "payload_kind: agentTurn", "[0].target.payload_kind"},
		{"context: {limit: 3}", "schedule: {cron: x}", "[1]"},
		{"context: {limit: 3}", "delivery: {mode: announce-always}", "[1].delivery.to"},
		{"context: {limit: 3}", "identity: {principal: me}", "[1].identity.principal"},
		{"context: {limit: 3}", "evidence: {ref: nobody}", "[1].evidence.ref"},
		{"id: publish", "id: build.failure", "[1].id"},
		{"parent: build", "parent: build.failure", "[1].trigger.parent"},
		{"parent: build", "parent: publish", "[1].trigger.parent"},
		{`schedule: {cron: "0 9 * * *"}`, "trigger: {parent: publish, on: failure}", "[0].trigger.parent"},
		{"(?<=built )", "(", "[1].trigger.condition"},
		{"contains:error", "contains: ", "[0].on_failure.condition"},
		{"delay_s: 3", "verify: {shell: x}", "[0].on_failure.verify"},
		{"{network: none}", "{required_trust_level: autonomous}", "[1].contract.required_trust_level"},
		{"{network: none}", "{network: unrestricted, allowed_hosts: [a.invalid]}", "[1].contract.network"},
		{"{network: none}", "{network: unrestricted}", ""},
		{"{network: none}", "{allowed_hosts: []}", "[1].contract.allowed_hosts"},
		{"{network: none}", "{allowed_hosts: [https://a.invalid]}", "[1].contract.allowed_hosts[0]"},
		{"kind: file, name: token, expose_as: TOKEN_FILE", "kind: stdin", "[0].shell.stdin"},
		{"{vault: release-proof}", "{literal: x}", "$.authorization_proof_profiles[0].proof.value_from.literal"},
		{"{vault: release-proof}", "{vault: x, env: X}", "$.authorization_proof_profiles[0].proof.value_from"},
		{"jwks_uri:", "issuer:", "$.authorization_proof_profiles[0]"},
		{"bind: [command]", "format: json", "$.evidence_profiles[0].payload.format"},
		{"context: {policy_version: true}", "format: json", "[0].evidence.payload.format"},
	} {
		m, report := Load([]byte(strings.Replace(sample, c.old, c.new, 1)))
		if got := strings.Join(paths(report.Errors), " "); got != c.want || (m == nil) != (c.want != "") {
			t.Errorf("%s: got %v, want errors at %q", c.new, report.Errors, c.want)
		}
	}
}

func TestProviderProblemsPointAtTheirSource(t *testing.T) {
	_, report := Load([]byte(release(t)), func(id Identity) []Problem {
		problems := []Problem{{Path: "auth.mode", Message: "always"}}
		if len(id.Auth.Scopes) == 1 {
			problems = append(problems, Problem{Path: "auth.scopes", Message: "too few"})
		}
		return problems
	})
	same(t, "paths", paths(report.Errors), []string{"$.identity_profiles[0].auth.mode", "[0].identity.auth.scopes"})
}

const flat = `version: "0.1"
workflows:
  - id: old
    name: Old
    identity: {principal: bot@example.com, run_as: ci}
    tasks:
      - id: one
        name: One
        target: {session_target: shell}
        shell: {program: ls}
        schedule: {cron: x}
        identity: {run_as: root, attestation: "oidc:pipeline"}
        x-approval: {policy: auto-approve}
        labels: {team: none}
`

func TestAnAuthorsOwnKeysOnlyWarnInTheOldVersion(t *testing.T) {
	m := mustLoad(t, flat)
	same(t, "warnings", paths(m.Warnings), []string{"[0].labels", "[0].x-approval"})
	task := m.Workflows[0].Tasks[0]
	same(t, "an extension", task.Approval, Approval{})
	same(t, "identity", *task.Identity, Identity{
		Subject: Subject{Principal: "bot@example.com", RunAs: "root"}, Attestation: "oidc:pipeline", Auth: Auth{Required: true},
	})
}

func TestOneDigestHoweverItIsSaved(t *testing.T) {
	m := mustLoad(t, release(t))
	asJSON, _ := m.JSON()
	asYAML, _ := m.YAML()
	for _, text := range []string{release(t), string(asJSON), string(asYAML)} {
		windows := strings.ReplaceAll(text, "\n", "\r\n")
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		for _, saved := range []string{text, "\ufeff" + windows, wide, "\n\n" + text + "\n\n"} {
			same(t, "digest", mustLoad(t, saved).Digest, m.Digest)
		}
	}
	plain := mustLoad(t, strings.Replace(flat, "{team: none}", "{a: {x: 1, y: 2}, b: {x: 1, y: 3}}", 1))
	merged := mustLoad(t, strings.Replace(flat, "{team: none}", "{a: &a {x: 1, y: 2}, b: {y: 3, <<: *a}}", 1))
	same(t, "digest with a merge key", merged.Digest, plain.Digest)
}

func TestUnfitInputIsRefusedWithItsCause(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x]\n")
	for i := range 30 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	const task = `{"id":"t%d","name":"n","prompt":"p","target":{"session_target":"main"},"schedule":{"cron":"x"}}`
	tasks := make([]string, 40)
	for i := range tasks {
		tasks[i] = fmt.Sprintf(task, i)
	}
	inherited := `{"version":"0.2","workflows":[{"id":"w","name":"w","verify":{"shell":"` + strings.Repeat("x", 500_000) + `"},"tasks":[` + strings.Join(tasks, ",") + `]}]}`
	for text, want := range map[string]string{
		"":                             "empty",
		"[]":                           "must be an object",
		strings.Repeat(" ", MaxSize+1): "1 MiB",
		bomb.String():                  "aliases expand",
		"a: &a [*a]":                   "64 levels",
		inherited:                      "16 MiB",
		"{\n\"a\": 1,\n}":              "line 3: not valid JSON",
		`{"a": "\ud800"}`:              "surrogate",
		`{"a": 1e999}`:                 "too large",
		"// note\n{}":                  "starts with a comment",
		"a: 0755":                      "ambiguous",
		"a: .inf":                      "ambiguous",
		"a: 1\na: 2":                   "line 2: the key \"a\" is given twice",
		"a: 1\n---\nb: 2":              "second document",
		"a: caf\xe9":                   "UTF-8",

		`{"a":` + strings.Repeat("[", 64) + strings.Repeat("]", 64) + "}": "64 levels",
	} {
		if _, report := Load([]byte(text)); len(report.Errors) != 1 || !strings.Contains(report.Errors[0].Message, want) {
			t.Errorf("%.40q: got %.200v, want %q", text, report.Errors, want)
		}
	}
}

func TestCanonical(t *testing.T) {
	for text, want := range map[string]string{
		`{"b":1,"10":2,"9":3,"01":4,"4294967295":5,"4294967294":6}`: `{"9":3,"10":2,"4294967294":6,"01":4,"4294967295":5,"b":1}`,
		`{"\uff5e":1,"\ud83d\ude00":null}`:                          "{\"😀\":null,\"～\":1}",
		`[2.50,10.00,1e21,1e20,-0,1e-7,0.000001]`:                   `[2.5,10,1e+21,100000000000000000000,0,1e-7,0.000001]`,
		`"<&>\u2028\u001f\u007f\b\/\"\\"`:                           "\"<&>\u2028\\u001f\x7f\\b/\\\"\\\\\"",
	} {
		got, err := Canonical(json.RawMessage(text))
		if err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestFires(t *testing.T) {
	for _, c := range []struct {
		on, condition, stdout string
		succeeded, want       bool
	}{
		{"success", "", "", true, true},
		{"success", "", "", false, false},
		{"failure", "", "", true, false},
		{"complete", "contains:a.c", "xa.c", false, true},
		{"complete", "contains:a.c", "abc", true, false},
		{"success", `regex:(?<=n=)(\d)\1`, "x n=77", true, true},
		{"success", `regex:^\d$`, "٣", true, false},
		{"success", `regex:ok$`, "ok\n", true, false},
		{"success", `regex:^(.|\n)*done`, strings.Repeat("line\n", 40_000) + "done", true, true},
	} {
		got, err := Trigger{On: c.on, Condition: c.condition}.Fires(c.succeeded, c.stdout)
		if err != nil || got != c.want {
			t.Errorf("%s %s on %.20q: got %v, %v", c.on, c.condition, c.stdout, got, err)
		}
	}
	began := time.Now()
	_, err := Trigger{On: "success", Condition: `regex:^(a|aa|a\1)+$`}.Fires(true, strings.Repeat("a", 80)+"planted")
	if err == nil || strings.Contains(err.Error(), "planted") {
		t.Errorf("a runaway pattern gave %v after %s", err, time.Since(began))
	}
}

func FuzzLoad(f *testing.F) {
	f.Add([]byte(release(f)))
	f.Add([]byte(flat))
	f.Add(mustLoad(f, release(f)).Canonical)
	f.Fuzz(func(t *testing.T, data []byte) {
		m, report := Load(data)
		if (m != nil) != report.OK || report.OK != (len(report.Errors) == 0) {
			t.Fatalf("manifest %v with report %v", m, report)
		}
		if m == nil {
			return
		}
		again := mustLoad(t, string(m.Canonical))
		same(t, "digest", again.Digest, m.Digest)
		same(t, "plan", again.Compile(true), m.Compile(true))
	})
}
