package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
)

func TestACLIThatIsPointedElsewhereDoesNotFallBackToItsVendor(t *testing.T) {
	t.Parallel()
	const (
		key     = "ANTHROPIC_API_KEY=" + fakeKey
		gateway = `{"env": {"ANTHROPIC_BASE_URL": "https://gateway.example"}}`
	)
	claude := config.Agent{Adapter: "claude"}
	files := map[string]string{"claude": ".claude/settings.json", "gemini": ".gemini/.env", "codex": ".codex/config.toml"}
	for _, c := range []struct {
		profile             config.Agent
		settings, env, want string
	}{
		{claude, gateway, key, "invalid_config"},
		{claude, gateway, "ANTHROPIC_AUTH_TOKEN=" + fakeKey, "invalid_config"},
		{claude, gateway, key + " ANTHROPIC_BASE_URL=https://other.example", "invalid_config"},
		{claude, gateway, key + " ANTHROPIC_BASE_URL=https://gateway.example/", "API key at https://gateway.example"},
		{claude, `{"env": {"ANTHROPIC_BASE_URL": "https://api.anthropic.com"}}`, key, "API key at "},
		{config.Agent{Adapter: "claude", BaseURL: "https://b.example"}, gateway, key, "API key at https://b.example"},
		{config.Agent{Adapter: "claude", KeyEnv: "MINE"}, gateway, key + " MINE=another-key", "API key at "},
		{config.Agent{Adapter: "claude", KeyEnv: "MINE"}, gateway, key + " MINE=" + fakeKey, "invalid_config"},
		{
			config.Agent{Adapter: "gemini"}, "GOOGLE_GEMINI_BASE_URL=https://gateway.example\r\n",
			"GEMINI_API_KEY=" + fakeKey, "invalid_config",
		},
		{config.Agent{Adapter: "codex"}, "openai_base_url = 'https://a.example/v1'", "OPENAI_API_KEY=" + fakeKey, "invalid_config"},
		{claude, "{}", key + " CLAUDE_CODE_USE_MANTLE=1", "unsupported_capability"},
		{claude, `{"env": {"CLAUDE_CODE_USE_ANTHROPIC_AWS": "1"}}`, "", "unsupported_capability"},
		{claude, "{}", key + " CLAUDE_CODE_USE_MANTLE=0", "API key at "},
		{config.Agent{Adapter: "claude", Auth: "key"}, "{}", key + " CLAUDE_CODE_USE_MANTLE=1", "API key at "},
	} {
		c.profile.Command = script("true")
		r := newRig(t, c.profile)
		path := filepath.Join(r.host.Get("HOME"), files[c.profile.Adapter])
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, []byte(c.settings), 0o600))
		r.export(strings.Fields(c.env)...)
		payer, err := r.runner.Ready(r.profile)
		got := fmt.Sprintf("%s at %s", payer, r.profile.Address(payer))
		if err != nil {
			got = string(fault.From(err).Code)
		}
		if got != c.want {
			t.Errorf("%s with %s and %q: got %q, want %q", c.profile.Adapter, c.settings, c.env, got, c.want)
		}
	}
}
