package runner

import (
	"cmp"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/agent/cloud"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

// lmStudioAddress is where Codex's built-in provider of that name looks for its server.
const lmStudioAddress = "http://127.0.0.1:1234/v1"

// codexServer returns the provider that Codex's own settings choose, unless the profile says how it pays.
func (r *Runner) codexServer(p agent.Profile) (cloud.CodexServer, bool) {
	if p.Adapter != "codex" || p.Provider+p.Auth+p.BaseURL != "" || r.HasLogin(p) {
		return cloud.CodexServer{}, false
	}
	return cloud.SetupOf(r.host, p.Adapter).CodexServer()
}

// followCodexSettings sends p where Codex would go by itself. A provider that
// cannot be followed leaves p as it is, for checkCodexSettings to refuse.
func (r *Runner) followCodexSettings(p agent.Profile) agent.Profile {
	server, chosen := r.codexServer(p)
	if server.ID == "lmstudio" {
		server.BaseURL = cmp.Or(server.BaseURL, lmStudioAddress)
	}
	// The address will be stored and shown, so it may hold no credential.
	address, err := egress.ParseKeylessUpstream(server.BaseURL)
	plain := err == nil && len(export{url: address}.pathTokens()) == 0
	switch {
	case !chosen, server.Elaborate:
		return p
	case server.ID == adapter.Ollama && server.KeyVariable == "" && (plain || server.BaseURL == ""):
		p.Provider = adapter.Ollama
	case !plain:
		return p
	case server.KeyVariable != "":
		p.KeyEnv, p.Auth = server.KeyVariable, authKey
	case server.UsesOpenAIKey:
		p.Auth = authKey
	default:
		p.Provider = keylessProvider
	}
	p.BaseURL, p.Model = server.BaseURL, cmp.Or(p.Model, server.Model)
	return p
}

// checkCodexSettings keeps the source from going to OpenAI when the person has pointed Codex elsewhere.
func (r *Runner) checkCodexSettings(p agent.Profile) error {
	server, chosen := r.codexServer(p)
	if !chosen {
		return nil
	}
	return fault.New(fault.UnsupportedCapability,
		"agent %s: Codex's config.toml selects the provider %q, with settings that landrail does not support",
		p.Name, server.ID).
		Then("set base_url and key_env under agents.%s in your config.yaml, or `auth: key` to use OpenAI", p.Name)
}
