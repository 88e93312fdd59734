package runner_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/testenv"
)

func (r *rig) route() { r.profile = r.runner.Route([]agent.Profile{r.profile})[0] }

// No call is made, so none of these addresses is reached.
func TestAKeyGoesOnlyToTheAddressBesideIt(t *testing.T) {
	t.Parallel()
	const gateway, anthropic, openai = "https://gw.example", "ANTHROPIC_API_KEY=k ", "OPENAI_API_KEY=k "
	const pair = anthropic + "ANTHROPIC_BASE_URL=" + gateway
	claude, codex := config.Agent{Adapter: "claude"}, config.Agent{Adapter: "codex"}
	for _, c := range []struct {
		settings         config.Agent
		env              string
		address, refusal string
	}{
		{settings: claude, env: anthropic + "ANTHROPIC_BASE_URL="},
		{settings: claude, env: anthropic + "ANTHROPIC_BASE_URL=https://API.anthropic.com:443/"},
		{settings: claude, env: anthropic + "OPENAI_API_KEY=other OPENAI_BASE_URL=" + gateway},
		{settings: claude, env: pair + "/", address: gateway},
		{settings: claude, env: pair + "/v1/0123456789abcdef/x", address: gateway + "/v1/…/x"},
		{settings: codex, env: openai + "OPENAI_API_BASE=" + gateway + "/v1", address: gateway + "/v1"},
		{settings: codex, env: "CODEX_API_KEY=k OPENAI_BASE_URL=" + gateway, address: gateway},
		{settings: config.Agent{Adapter: "gemini"}, env: "GEMINI_API_KEY=k GOOGLE_GEMINI_BASE_URL=" + gateway, address: gateway},
		{settings: config.Agent{Adapter: "grok"}, env: "XAI_API_KEY=k GROK_XAI_API_BASE_URL=" + gateway, address: gateway},
		{settings: config.Agent{Adapter: "opencode", Model: "anthropic/m"}, env: pair + "/v1", address: gateway},
		{settings: config.Agent{Adapter: "pi", Model: "openrouter/a/m"}, env: "OPENROUTER_API_KEY=k OPENROUTER_BASE_URL=" + gateway, address: gateway},
		{settings: config.Agent{Adapter: "acp", ACP: &config.ACP{API: "anthropic"}}, env: pair, address: gateway},
		{settings: config.Agent{Adapter: "claude", KeyEnv: "ANTHROPIC_API_KEY"}, env: pair, address: gateway},
		{settings: config.Agent{Adapter: "claude", BaseURL: gateway + "/own"}, env: pair, address: gateway + "/own"},
		{settings: config.Agent{Adapter: "claude", BaseURL: "https://own.example", KeyEnv: "K"}, env: pair + " K=own", address: "https://own.example"},
		{settings: config.Agent{Adapter: "command", Env: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"}}, env: pair},

		{settings: config.Agent{Adapter: "claude", BaseURL: "https://own.example"}, env: pair, refusal: "but its `base_url`"},
		{settings: config.Agent{Adapter: "claude", KeyEnv: "K"}, env: pair + " K=own", refusal: "cannot tell"},
		{settings: config.Agent{Adapter: "claude", KeyEnv: "K"}, env: "K=own ANTHROPIC_BASE_URL=" + gateway, refusal: "cannot tell"},
		{settings: codex, env: openai + "CODEX_API_KEY=own OPENAI_BASE_URL=" + gateway, refusal: "cannot tell"},
		{settings: codex, env: openai + "OPENAI_BASE_URL=https://api.openai.com/v1 OPENAI_API_BASE=" + gateway, refusal: "different servers"},
		{settings: codex, env: openai + pair, refusal: "also exported beside ANTHROPIC_BASE_URL"},
		{settings: config.Agent{Adapter: "command", Env: []string{"ANTHROPIC_API_KEY"}}, env: pair, refusal: "without ANTHROPIC_BASE_URL"},
		{settings: claude, env: anthropic + "ANTHROPIC_BASE_URL=http://gw.example", refusal: "unencrypted"},
		{settings: claude, env: anthropic + "ANTHROPIC_BASE_URL=gw.example", refusal: "not a valid"},
		{settings: claude, env: anthropic + "ANTHROPIC_BASE_URL=ftp://gw.example", refusal: "cannot use"},
		{settings: claude, env: anthropic + "ANTHROPIC_BASE_URL=https://pat:sesame@gw.example", refusal: "user name"},
		{settings: claude, env: pair + "?key=sesame", refusal: "query"},
	} {
		c.settings.Command = script("true")
		r := newRig(t, c.settings, strings.Fields(c.env)...)
		r.route()
		payer, err := r.runner.Ready(r.profile)
		said := fmt.Sprint(err)
		if (err == nil) != (c.refusal == "") || !strings.Contains(said, c.refusal) || strings.Contains(said, "sesame") {
			t.Errorf("%s with %s: got %v, want %q", c.settings.Adapter, c.env, err, c.refusal)
		} else if got := r.profile.Address(payer); got != c.address {
			t.Errorf("%s with %s: goes to %q, not %q", c.settings.Adapter, c.env, got, c.address)
		}
	}
}

func TestAProfileWithNoExportedAddressKeepsItsDigest(t *testing.T) {
	t.Parallel()
	r := scripted(t, "claude", "true")
	r.route()
	released, err := json.Marshal(struct {
		Name string `json:"name"`
		config.Agent
	}{Name: r.profile.Name, Agent: r.profile.Agent})
	check(t, err)
	if want := fmt.Sprintf("sha256:%x", sha256.Sum256(released)); r.profile.Digest() != want {
		t.Errorf("got %s, want %s", r.profile.Digest(), want)
	}
}

const printsResult = `printf '{"type":"result","subtype":"success","is_error":false,"result":"%s"}\n' `

func TestAnExportedAddressIsReadAgainAtEachCall(t *testing.T) {
	t.Parallel()
	const token = "token-0123456789abcdef"
	var elsewhere atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") == fakeKey {
			elsewhere.Add(1)
		}
	}))
	t.Cleanup(other.Close)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/"+token+"/v1/messages" && r.Header.Get("X-Api-Key") == fakeKey {
			fmt.Fprint(w, "admitted at ", r.URL.Path)
			return
		}
		http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
	}))
	t.Cleanup(server.Close)
	curl := testenv.Program(t, "curl") + ` -sL -d {} -H "x-api-key: $ANTHROPIC_API_KEY" "$ANTHROPIC_BASE_URL"`
	settings := config.Agent{
		Adapter: "claude", Network: []string{other.Listener.Addr().String()},
		Command: script(`env >seen; ` + printsResult + `"$(` + curl + `/v1/messages; ` + curl + `/moved)"`),
	}
	r := newRig(t, settings, "ANTHROPIC_API_KEY="+fakeKey, "ANTHROPIC_BASE_URL="+server.URL+"/"+token)
	r.route()
	r.succeed(r.request("task"), "admitted at /[redacted]/v1/messages")
	stored, _ := json.Marshal(r.profile)
	if elsewhere.Load() > 0 || strings.Contains(r.read("seen")+string(stored), token) {
		t.Error("the key followed a redirect, or the token in the path left the host's environment")
	}

	moved := newRig(t, settings, "ANTHROPIC_API_KEY="+fakeKey, "ANTHROPIC_BASE_URL="+other.URL)
	if _, err := moved.runner.Call(t.Context(), r.request("task")); !fault.Is(err, fault.AgentUnvetted) {
		t.Errorf("a call with another address gave %v", err)
	}
	if _, err := newRig(t, settings, "ANTHROPIC_API_KEY="+fakeKey).runner.Ready(r.profile); !fault.Is(err, fault.AgentUnvetted) {
		t.Errorf("with no address: %v", err)
	}
}

func TestALoginIgnoresAnExportedAddress(t *testing.T) {
	t.Parallel()
	r := newRig(t, config.Agent{Adapter: "claude", Env: []string{"ANTHROPIC_BASE_URL"}, Command: script(printsResult + `"at:$ANTHROPIC_BASE_URL"`)},
		"ANTHROPIC_API_KEY="+fakeKey, "ANTHROPIC_BASE_URL=https://gw.example")
	r.login("sk-ant-oat01-dummy-token")
	before := r.profile.Digest()
	r.route()
	r.succeed(r.request("task"), "at:")
	if r.profile.Digest() != before {
		t.Error("the address undid the vetting")
	}
}
