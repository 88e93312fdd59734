package adapter

import (
	"net/url"
	"strings"
)

// codexOwnProvider is the name of Codex's built-in provider.
const codexOwnProvider = "openai"

// A codexProvider describes a server that is not OpenAI's. Zero retries leave Codex's own numbers.
type codexProvider struct {
	Name           string `toml:"name"`
	BaseURL        string `toml:"base_url,omitempty"`
	KeyVariable    string `toml:"env_key,omitempty"`
	RequestRetries int    `toml:"request_max_retries,omitempty"`
	StreamRetries  int    `toml:"stream_max_retries,omitempty"`
}

// codexRoute is the part of config.toml that says where the requests go.
type codexRoute struct {
	Provider   string                   `toml:"model_provider"`
	BaseURL    string                   `toml:"openai_base_url,omitempty"`
	AccountURL string                   `toml:"chatgpt_base_url,omitempty"`
	Providers  map[string]codexProvider `toml:"model_providers,omitempty"`
}

// codexRouteOf keeps the built-in provider wherever OpenAI may be the server. Only that one follows a
// workspace to its region, names the organisation and project, and has the server compact a long session.
func codexRouteOf(r Request) codexRoute {
	switch {
	case r.Key == "":
		// A login also asks about its account, one level above the model's path.
		account := strings.TrimSuffix(strings.TrimSuffix(r.BaseURL, "/"), "/codex")
		return codexRoute{Provider: codexOwnProvider, BaseURL: r.BaseURL, AccountURL: account}
	case r.Profile.Provider == "" && (r.Profile.BaseURL == "" || atOpenAI(r.Profile.BaseURL)):
		return codexRoute{Provider: codexOwnProvider, BaseURL: r.BaseURL}
	}
	provider := codexProvider{Name: codexProviderName(r), BaseURL: r.BaseURL, KeyVariable: "CODEX_API_KEY"}
	if r.Probe {
		provider.RequestRetries, provider.StreamRetries = 1, 3
	}
	return codexRoute{Provider: "landrail", Providers: map[string]codexProvider{"landrail": provider}}
}

// atOpenAI reports whether address is OpenAI's API, in any region.
func atOpenAI(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && strings.HasSuffix("."+strings.ToLower(parsed.Hostname()), ".api.openai.com")
}
