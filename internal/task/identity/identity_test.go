package identity

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/manifest"
)

const fromEnv = `{"provider": "env-bearer", "subject": {"principal": "bot"}, "auth": {"provider_config": {"token_env": "TOKEN"}}}`

func TestTokensThatTheUserHolds(t *testing.T) {
	const token = planted + "-token"
	s := machine(t, "TOKEN="+token, "WHERE=token")
	write(t, s, "token", "\ufeff"+token+"\r\n\r\n")
	write(t, s, "blank", "\n")
	s.Vault = func(name string) (string, error) { return planted + "-" + name, nil }
	file := func(name string) manifest.Identity {
		return declare(`{"provider": "file-bearer", "auth": {"provider_config": {"token_file": %q}}}`, name)
	}
	indirect := declare(`{"provider": "file-bearer", "auth": {"inputs": {"token_file": {"value_from": {"env": "WHERE"}}}}}`)
	for _, id := range []manifest.Identity{declare(fromEnv), file("token"), indirect, declare(`{"provider": "vault", "auth": {"provider_config": {"name": "token"}}}`)} {
		resolved := resolve(t, id, s)
		equal(t, held(resolved, accessToken), token)
		equal(t, slices.Contains(resolved.Secrets(), token), true)
		equal(t, resolved.Summary().Warnings, nil)
	}
	equal(t, os.Chmod(filepath.Join(s.Dir, "token"), 0o644), nil)
	equal(t, len(resolve(t, file("token"), s).Summary().Warnings), 1)

	refuse(t, declare(fromEnv), machine(t), fault.TokenNotFound, "TOKEN")
	refuse(t, file("absent"), s, fault.TokenFileNotFound, "absent")
	refuse(t, file("blank"), s, fault.TokenFileEmpty, "blank")
	refuse(t, indirect, machine(t, "WHERE="+token), fault.TokenFileNotFound, "missing")

	optional := file("absent")
	optional.Auth.Required = false
	summary := resolve(t, optional, s).Summary()
	equal(t, []int{len(summary.Credentials), len(summary.Warnings)}, []int{0, 1})
}

func TestTrust(t *testing.T) {
	for text, want := range map[string]Trust{
		`{}`:                   {},
		`{"provider": "none"}`: {Effective: "supervised"},
		`{"provider": "none", "trust": {"level": "autonomous", "constraints": {"max_autonomy": "restricted"}}}`: {"autonomous", "restricted"},
	} {
		equal(t, resolve(t, declare("%s", text), machine(t)).Summary().Trust, want)
	}
}

func TestValue(t *testing.T) {
	s := machine(t)
	write(t, s, "here", "x")
	write(t, s, "wide", "\xff\xfea\x00")
	write(t, s, "big", strings.Repeat("x", maxBytes+1))
	equal(t, syscall.Mkfifo(filepath.Join(s.Dir, "pipe"), 0o600), nil)
	equal(t, must(s.Value(t.Context(), manifest.ValueFrom{Command: `echo "$EXTRA$(cat here)"`}, "EXTRA=1")), "1x")
	for words, from := range map[string]manifest.ValueFrom{
		"exited with 3":     {Command: "echo " + planted + "; echo " + planted + " >&2; exit 3"},
		"printed nothing":   {Command: "echo"},
		"printed something": {Command: "yes"},
		"UTF-16":            {File: "wide"},
		"1 MiB":             {File: "big"},
		"regular":           {File: "pipe"},
	} {
		_, err := s.Value(t.Context(), from)
		refusal(t, err, fault.IdentityFailed, words)
	}
}

func TestStripe(t *testing.T) {
	s := machine(t, "READ=rk_test_"+planted, "FULL=sk_live_"+planted)
	scoped := func(scope string) manifest.Identity {
		return declare(`{"provider": "stripe-api-key", "scope": %q, "auth": {"provider_config": {"key_strategy": "precreated", "account_mode": "test",
			"scope_hierarchy": {"full": ["read"], "read": []}, "permission_sets": {"full": {"key_env": "FULL"}, "read": {"key_env": "READ"}}}}}`, scope)
	}
	resolved := resolve(t, scoped("read"), s)
	equal(t, must(resolved.Present(manifest.Presentation{})).Env, []string{"STRIPE_API_KEY=rk_test_" + planted})
	equal(t, resolved.Secrets(), []string{"rk_test_" + planted})
	refuse(t, scoped("full"), s, fault.IdentityFailed, "of test mode")
	refuse(t, scoped(""), s, fault.InvalidInput, "chooses none")
}

func TestWhatValidatesButIsNotRun(t *testing.T) {
	for words, id := range map[string]manifest.Identity{
		"dynamic": declare(`{"provider": "stripe-api-key", "auth": {"provider_config": {"key_strategy": "dynamic", "account_mode": "test",
			"master_key_source": {"env": "KEY"}, "api_base": %q, "default_expiry_buffer_s": 60}}}`, unvisited(t)),
		"auth.cache":   declare(`{"provider": "none", "auth": {"cache": "state"}}`),
		"auth.refresh": declare(`{"provider": "none", "auth": {"refresh": "auto"}}`),
		"downscope": declare(`{"provider": "oidc-token-exchange", "presentation": {"handoff": "downscope"},
			"auth": {"provider_config": {"token_endpoint": %q, "subject_token_env": "KEY"}}}`, unvisited(t)),
	} {
		equal(t, Check(id), nil)
		refuse(t, id, machine(t, "KEY=sk_test_"+planted), fault.UnsupportedCapability, words)
	}
}

func TestPresent(t *testing.T) {
	resolved := resolve(t, declare(fromEnv), machine(t, "TOKEN="+planted+`"x`))
	present := func(bindings string) (Presented, error) {
		return resolved.Present(declare(`{"presentation": {"bindings": [%s]}}`, bindings).Presentation)
	}
	equal(t, must(present(`
		{"source": "credentials.access_token.value", "target": {"kind": "env", "name": "RAW"}},
		{"source": "credentials.access_token", "target": {"kind": "file", "expose_as": "AT"}},
		{"source": "credentials.access_token.value", "format": "json", "target": {"kind": "stdin"}},
		{"source": "subject.principal", "format": "base64", "target": {"kind": "env", "name": "WHO"}},
		{"source": "credentials.absent", "target": {"kind": "env", "name": "SKIPPED"}},
		{"source": "credentials", "target": {"kind": "none"}}`)), Presented{
		Env:   []string{"RAW=" + planted + `"x`, "WHO=Ym90"},
		Files: []File{{"credential-1", "AT", []byte(`{"kind":"bearer","value":"` + planted + `\"x"}`)}},
		Stdin: new(`"` + planted + `\"x"`),
	})
	_, err := present(`{"source": "credentials.absent", "required": true, "target": {"kind": "stdin"}}`)
	refusal(t, err, fault.BindingMissing, "credentials.absent")
}

// Check does no I/O, so none of these addresses is contacted.
func TestCheckReportsEveryProblem(t *testing.T) {
	for text, want := range map[string]string{
		`{"provider": "kerberos"}`: "provider",
		`{"provider": "env-bearer", "subject": {"delegation_mode": "impersonation"}, "presentation": {"handoff": "downscope"},
			"auth": {"mode": "exchange", "provider_config": {"token_env": 3, "tokenenv": "X"}}}`: "auth.mode subject.delegation_mode presentation.handoff token_env tokenenv",
		`{"provider": "file-bearer"}`: "token_file",
		`{"provider": "vault"}`:       "name",
		`{"provider": "oidc-client-credentials", "auth": {"provider_config": {"token_endpoint": "http://idp.invalid",
			"client_secret": {"value_from": {"literal": "PLANTED", "env": "X"}}}}}`: "client_secret token_endpoint client_id",
		`{"provider": "oidc-token-exchange", "auth": {"provider_config": {"token_endpoint": "https://me:PLANTED@idp.invalid"}}}`:                             "token_endpoint subject_token_env",
		`{"provider": "aws-sts-assume-role", "auth": {"provider_config": {"role_arn": "x", "region": "a/b", "session_name": "a b", "duration_seconds": 0}}}`: "role_arn region session_name duration_seconds",
		`{"provider": "gcp-workload-identity", "auth": {"provider_config": {"service_account_email": "../x"}}}`:                                              "scopes service_account_email",
		`{"provider": "azure-managed-identity", "auth": {"provider_config": {"metadata_endpoint": "http://imds.invalid"}}}`:                                  "resource metadata_endpoint",
		`{"provider": "entra-agent-id", "auth": {"mode": "on-behalf-of"}}`:                                                                                   "tenant_id blueprint_app_id agent_identity_id auth.inputs.user_assertion",
		`{"provider": "spiffe-jwt-svid", "trust": {"level": "untrusted"}, "auth": {"provider_config": {"jwks_uri": "x", "clock_tolerance_s": 301}}}`:         "jwks_uri svid_file audience clock_tolerance_s auth.provider_config trust.level",
		`{"provider": "stripe-api-key", "scope": "b", "auth": {"provider_config": {"key_strategy": "precreated", "permission_sets": {"a": {}},
			"scope_hierarchy": {"a": ["b"], "b": ["a"]}}}}`: "account_mode permission_sets.a scope scope_hierarchy",
		`{"presentation": {"bindings": [{"source": "delegation_chain", "target": {"kind": "stdin"}}, {"source": "credentials.#", "target": {"kind": "stdin"}},
			{"source": "trust", "target": {"kind": "file", "name": "../x", "expose_as": "A"}}, {"source": "trust", "target": {"kind": "env", "name": "A"}}]}}`: "[0].source [1].source [1].target.kind [2].target.name [3].target.name",
	} {
		var paths []string
		for _, problem := range Check(declare("%s", text)) {
			paths = append(paths, strings.TrimPrefix(strings.TrimPrefix(problem.Path, inConfig), "presentation.bindings"))
			equal(t, strings.Contains(problem.Message, planted), false)
		}
		equal(t, strings.Join(paths, " "), want)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("client_secret", `{"value_from": {"env": "X"}}`)
	f.Add("jwks", `{"keys": [{"kty": "RSA", "n": "AQAB", "e": "AQAB"}]}`)
	f.Add("scope_hierarchy", `{"a": ["a"], "b": null}`)
	f.Fuzz(func(t *testing.T, key, value string) {
		for name := range providers() {
			for _, problem := range Check(manifest.Identity{Provider: name, Auth: manifest.Auth{ProviderConfig: manifest.Object{key: []byte(value)}}}) {
				if problem.Path == "" || problem.Message == "" {
					t.Errorf("%s: %+v", name, problem)
				}
			}
		}
	})
}
