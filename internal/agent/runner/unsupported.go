package runner

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
)

// unsupportedPayment refuses, by its name, a way to pay that p's CLI is set up
// for and landrail lacks. It is for a profile that has no other, and returns nil if it sees none.
func (r *Runner) unsupportedPayment(p agent.Profile, vendor *adapter.Vendor) error {
	way := r.otherPayment(p)
	if way == "" || p.KeyEnv != "" {
		return nil
	}
	refusal := fault.New(fault.UnsupportedCapability,
		"agent %s is set up to pay with %s, which landrail does not support", p.Name, way)
	if vendor.LoginArgs != nil && p.Auth != authKey {
		return refusal.Then("export %s=<your key>, or: landrail agents login %s", vendor.KeyVariables[0], p.Name)
	}
	return refusal.Then("export %s=<your key>", vendor.KeyVariables[0])
}

// otherPayment describes how p's CLI would pay by itself. It never opens a file that holds a login.
func (r *Runner) otherPayment(p agent.Profile) string {
	home := r.host.Get("HOME")
	switch p.Adapter {
	case "claude":
		return claudeSettingsPayment(cmp.Or(r.host.Get("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")))
	case "codex":
		return r.firstExported("CODEX_ACCESS_TOKEN")
	case "gemini":
		folder := filepath.Join(cmp.Or(r.host.Get("GEMINI_CLI_HOME"), home), ".gemini")
		if r.host.Get("GOOGLE_GENAI_USE_GCA") == "true" || isFile(folder, "oauth_creds.json") ||
			isFile(folder, "google_accounts.json") {
			return "a Google login"
		}
	case "opencode":
		if isFile(cmp.Or(r.host.Get("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "opencode/auth.json") {
			return "the logins that opencode stores, such as GitHub Copilot's"
		}
	case "pi":
		if isFile(cmp.Or(r.host.Get("PI_CODING_AGENT_DIR"), filepath.Join(home, ".pi", "agent")), "auth.json") {
			return "the logins that pi stores, such as GitHub Copilot's"
		}
	}
	if p.Vendor == "anthropic" {
		return r.firstExported("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_OAUTH_TOKEN")
	}
	return ""
}

// firstExported returns the name of the first variable that is set and not switched off.
func (r *Runner) firstExported(names ...string) string {
	for _, name := range names {
		if value := r.host.Get(name); value != "" && value != "0" && value != "false" {
			return name
		}
	}
	return ""
}

func isFile(folder, name string) bool {
	info, err := os.Stat(filepath.Join(folder, name))
	return err == nil && filepath.IsAbs(folder) && info.Mode().IsRegular()
}

// claudeSettingsPayment describes how Claude Code's settings in folder give it a key, if they do.
func claudeSettingsPayment(folder string) string {
	if !isFile(folder, "settings.json") {
		return ""
	}
	var settings struct {
		Helper string `json:"apiKeyHelper"`
		Env    struct {
			Key   string `json:"ANTHROPIC_API_KEY"`
			Token string `json:"ANTHROPIC_AUTH_TOKEN"`
		} `json:"env"`
	}
	// Settings that cannot be read give none.
	data, _ := os.ReadFile(filepath.Join(folder, "settings.json"))
	text, _ := safetext.Decode(data)
	_ = json.Unmarshal([]byte(text), &settings)
	switch {
	case settings.Helper != "":
		return "an apiKeyHelper"
	case settings.Env.Key+settings.Env.Token != "":
		return "a key under `env` in its settings.json"
	}
	return ""
}
