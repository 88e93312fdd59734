package runner_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/testenv/modelstub"
	"github.com/landrail/landrail/internal/testenv/sandboxtest"
)

func cliNamed(adapter string) cli {
	return clis[slices.IndexFunc(clis, func(c cli) bool { return c.adapter == adapter })]
}

// export changes the user's variables, and routes the profile by them.
func (r *rig) export(variables ...string) {
	r.host = r.host.With(variables...)
	r.runner = runner.New(r.host, sandboxtest.Backend(r.t), r.state, r.redactor)
	r.profile = r.runner.Route([]agent.Profile{r.profile})[0]
}

func TestATokenIsSentAsClaudeCodeWouldSendIt(t *testing.T) {
	t.Parallel()
	for variable, plan := range map[string]bool{"CLAUDE_CODE_OAUTH_TOKEN": true, "ANTHROPIC_AUTH_TOKEN": false} {
		model := play(fakeKey, modelstub.Step{Shell: "cat /proc/[0-9]*/environ >seen"}, modelstub.Step{Text: "Done."})
		r := cliNamed("claude").start(t, model)
		r.export("ANTHROPIC_API_KEY=", variable+"="+fakeKey)
		r.succeed(r.request("THE-TASK"), "Done.")
		header := model.Requests()[len(model.Requests())-1].Header
		if header.Get("Authorization") != "Bearer "+fakeKey || header.Get("X-Api-Key") != "" ||
			strings.Contains(header.Get("Anthropic-Beta"), "oauth-") != plan {
			t.Errorf("%s: the headers are %v", variable, header)
		}
		if seen := r.read("seen"); strings.Contains(seen, fakeKey) || !strings.Contains(seen, variable+"=landrail-") {
			t.Errorf("%s: the sandbox holds the token, or lacks the placeholder", variable)
		}
	}
}

func TestTokensLocalServersAndUnsupportedWaysToPay(t *testing.T) {
	t.Parallel()
	const key, plan = "ANTHROPIC_API_KEY=" + fakeKey, "CLAUDE_CODE_OAUTH_TOKEN=sk-ant-oat01-fake"
	ollama := config.Agent{Adapter: "claude", Provider: "ollama", Model: "qwen3"}
	for _, c := range []struct {
		settings      config.Agent
		env, file     string
		want, address string // want is the payer, or part of the error
	}{
		{settings: config.Agent{Adapter: "claude"}, env: plan, want: "subscription token"},
		{settings: config.Agent{Adapter: "claude"}, env: plan + " " + key, want: "API key"},
		{settings: config.Agent{Adapter: "claude", Auth: "login"}, env: plan + " " + key, want: "subscription token"},
		{settings: config.Agent{Adapter: "claude", Auth: "key"}, env: plan, want: "auth_missing"},
		{settings: config.Agent{Adapter: "claude", KeyEnv: "MINE"}, env: "MINE=sk-ant-oat01-fake", want: "subscription token"},
		{settings: ollama, env: key, want: "local model", address: "http://127.0.0.1:11434"},
		{settings: ollama, env: "OLLAMA_HOST=0.0.0.0", want: "local model", address: "http://127.0.0.1:11434"},
		{settings: ollama, env: "OLLAMA_HOST=:8080", want: "local model", address: "http://127.0.0.1:8080"},
		{settings: ollama, env: "OLLAMA_HOST=gpu.lan", want: "local model", address: "http://gpu.lan:11434"},
		{settings: ollama, env: "OLLAMA_HOST=http://example.com", want: "unencrypted"},
		{settings: config.Agent{Adapter: "claude", Provider: "ollama"}, want: "names no model"},
		{settings: config.Agent{Adapter: "codex", Model: "qwen3"}, env: "OLLAMA_HOST=[::1]", want: "local model", address: "http://[::1]:11434/v1"},
		{settings: config.Agent{Adapter: "claude", Model: "opus"}, env: "OLLAMA_HOST=gpu.lan", want: "auth_missing"},
		{settings: config.Agent{Adapter: "claude", BaseURL: "http://192.168.1.5:8080"}, env: key, want: "local model"},
		{settings: config.Agent{Adapter: "claude", BaseURL: "https://gateway.example"}, want: "auth_missing"},
		{settings: config.Agent{Adapter: "claude"}, env: "ANTHROPIC_AUTH_TOKEN=ollama ANTHROPIC_BASE_URL=http://10.0.0.2:11434", want: "local model", address: "http://10.0.0.2:11434"},
		{settings: config.Agent{Adapter: "claude"}, file: ".claude/settings.json", want: "an apiKeyHelper, which landrail does not support"},
		{settings: config.Agent{Adapter: "gemini"}, file: ".gemini/oauth_creds.json", want: "a Google login, which landrail does not support"},
		{settings: config.Agent{Adapter: "codex"}, env: "CODEX_ACCESS_TOKEN=x", want: "unsupported_capability"},
	} {
		c.settings.Command = script("true")
		r := newRig(t, c.settings)
		if c.file != "" {
			path := filepath.Join(r.host.Get("HOME"), c.file)
			check(t, os.MkdirAll(filepath.Dir(path), 0o700))
			check(t, os.WriteFile(path, []byte("\ufeff{\"apiKeyHelper\": \"key.sh\"}\r\n"), 0o600))
		}
		r.export(strings.Fields(c.env)...)
		payer, err := r.runner.Ready(r.profile)
		got := string(payer)
		if err != nil {
			got = fmt.Sprintf("%s: %v", fault.From(err).Code, err)
		}
		if !strings.Contains(got, c.want) || r.profile.Exported.URL != c.address {
			t.Errorf("%+v: got %s at %q", c, got, r.profile.Exported.URL)
		}
	}
}

func TestCodexGoesWhereItsOwnSettingsSendIt(t *testing.T) {
	t.Parallel()
	const mine = "model_provider = 'mine'\n[model_providers.mine]\n"
	for settings, want := range map[string]string{
		"model_provider = 'openai'":                                        "API key at ",
		"model_provider = 'ollama'":                                        "local model at http://127.0.0.1:11434/v1",
		"model_provider = 'lmstudio'":                                      "local model at http://127.0.0.1:1234/v1",
		mine + "base_url = 'http://127.0.0.1:8080/v1'":                     "local model at http://127.0.0.1:8080/v1",
		mine + "base_url = 'https://a.example/v1'\nenv_key = 'MINE'":       "API key at https://a.example/v1",
		mine + "base_url = 'https://a.example/v1'\nenv_key = 'UNSET'":      "auth_missing",
		mine + "base_url = 'https://a.example/v1'\nhttp_headers = {a='b'}": "unsupported_capability",
	} {
		r := newRig(t, config.Agent{Adapter: "codex", Command: script("true")})
		r.write("config.toml", "model = 'qwen3'\n"+settings)
		r.export("CODEX_HOME="+r.work, "OPENAI_API_KEY="+fakeKey, "MINE=another-key")
		payer, err := r.runner.Ready(r.profile)
		got := fmt.Sprintf("%s at %s", payer, r.profile.Address(payer))
		if err != nil {
			got = string(fault.From(err).Code)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", settings, got, want)
		}
	}
}

func TestALocalServerGetsNoKeyAndOnlyQuestionsForAModel(t *testing.T) {
	t.Parallel()
	const remove = `curl -s -X DELETE "$ANTHROPIC_BASE_URL/api/delete" >seen`
	model := play("", modelstub.Step{Shell: remove}, modelstub.Step{Text: "Done."})
	r := cliNamed("claude").start(t, model)
	r.profile.Provider, r.profile.Model, r.profile.Prices = "ollama", "qwen3", nil
	r.export()
	outcome := r.succeed(r.request("THE-TASK"), "Done.")
	for _, request := range model.Requests() {
		if request.Header.Get("Authorization")+request.Header.Get("X-Api-Key") != "" || request.Path == "/api/delete" {
			t.Errorf("the server got %s with %v", request.Path, request.Header)
		}
	}
	if cost := outcome.Usage.CostUSD; cost == nil || *cost != 0 || !strings.Contains(r.read("seen"), "only requests to a model") {
		t.Errorf("the usage is %+v, and the shell was told %q", outcome.Usage, r.read("seen"))
	}
}

func TestAnOutageIsWaitedOut(t *testing.T) {
	t.Parallel()
	down := modelstub.Step{Error: "server", Times: 4, Headers: map[string]string{"Retry-After": "0"}}
	r := cliNamed("claude").start(t, play(fakeKey, down, modelstub.Step{Text: "Done."}))
	call := r.request("THE-TASK")
	var activity []string
	call.Activity = func(line string) { activity = append(activity, line) }
	r.succeed(call, "Done.")
	if !strings.Contains(strings.Join(activity, "\n"), "(HTTP 500); retry 4 of") {
		t.Errorf("activity: %q", activity)
	}
}

// By itself, Claude Code would outlast the call's timeout.
func TestAWrongKeyIsNotWaitedOut(t *testing.T) {
	t.Parallel()
	r := cliNamed("claude").start(t, play("another-key"))
	if outcome := r.fail(r.request("THE-TASK"), agent.Auth, "HTTP 401"); outcome.Warnings != nil {
		t.Errorf("warnings: %q", outcome.Warnings)
	}
}

func TestCodexNamesItsVersionOrganisationAndProject(t *testing.T) {
	t.Parallel()
	model := play(fakeKey, modelstub.Step{Text: "Done."})
	r := cliNamed("codex").start(t, model)
	address := r.profile.BaseURL
	r.profile.BaseURL = ""
	r.export("OPENAI_BASE_URL="+address, "OPENAI_ORGANIZATION=org-a", "OPENAI_PROJECT=proj-b")
	r.succeed(r.request("THE-TASK"), "Done.")
	requests := model.Requests()
	header := requests[len(requests)-1].Header
	if len(requests) != 1 || header.Get("Version") == "" ||
		header.Get("OpenAI-Organization") != "org-a" || header.Get("OpenAI-Project") != "proj-b" {
		t.Errorf("the last of %d requests has %v", len(requests), header)
	}
}

func TestCodexFollowsItsWorkspaceToItsRegion(t *testing.T) {
	t.Parallel()
	model := play("", modelstub.Step{Text: "From the wrong region."})
	r := cliNamed("codex").start(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !strings.HasSuffix(request.URL.Path, "/accounts/check") {
			model.ServeHTTP(w, request)
			return
		}
		fmt.Fprint(w, `{"accounts":[{"id":"dummy","workspace_backend_origin":"https://us.chatgpt.com",
			"account_routing_override":"us"}],"account_ordering":["dummy"],"default_account_id":"dummy"}`)
	}))
	var asked atomic.Value
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		asked.Store(request.Host)
		w.WriteHeader(http.StatusForbidden)
		stop()
	}))
	defer proxy.Close()
	r.profile.BaseURL = strings.TrimSuffix(r.profile.BaseURL, "/v1") + "/backend-api/codex"
	r.export("HTTPS_PROXY=" + proxy.URL)
	r.login(codexLogin(webToken(48*time.Hour), "dummy-refresh-token"))
	outcome, _ := r.runner.Call(ctx, r.request("THE-TASK"))
	if asked.Load() != "us.chatgpt.com:443" || sent(model, "THE-TASK") {
		t.Errorf("the user's proxy was asked for %v: %+v, %+v", asked.Load(), outcome, outcome.Failure)
	}
}

func TestAnUnpaidGeminiKeyGetsTheModelThatItMayUse(t *testing.T) {
	t.Parallel()
	refusal := play(fakeKey, modelstub.Step{Error: "quota", Body: json.RawMessage(`{"error":{"code":429,"status":"RESOURCE_EXHAUSTED",
		"message":"You exceeded your current quota.\n* Quota exceeded for metric: generativelanguage.googleapis.com/generate_content_free_tier_requests, limit: 0, model: gemini-3.1-pro\nPlease retry in 33.6s."}}`)})
	model := play(fakeKey, modelstub.Step{Text: "Done."})
	r := cliNamed("gemini").start(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if strings.Contains(request.URL.Path, "flash") {
			model.ServeHTTP(w, request)
		} else {
			refusal.ServeHTTP(w, request)
		}
	}))
	warned(t, r.succeed(r.request("THE-TASK"), "Done."), "so flash was used")
}
