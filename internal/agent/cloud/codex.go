package cloud

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/landrail/landrail/internal/base/bounded"
	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// azureAddress matches the hosts of Azure's model services, and of its API gateways.
var azureAddress = lazyregexp.New(
	`(?i)^https://[^/]+\.((openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)|azure-api\.net)(:\d+)?(/|$)`,
)

// codexChoice is what config.toml selects, at its top or in a profile.
type codexChoice struct {
	Model    string `toml:"model"`
	Provider string `toml:"model_provider"`
}

// A codexProvider is one of the model_providers in the user's config.toml.
type codexProvider struct {
	Name            string            `toml:"name"`
	BaseURL         string            `toml:"base_url"`
	KeyVariable     string            `toml:"env_key"`
	UsesOpenAIKey   bool              `toml:"requires_openai_auth"`
	Token           string            `toml:"experimental_bearer_token"`
	Query           map[string]string `toml:"query_params"`
	Headers         map[string]string `toml:"http_headers"`
	HeaderVariables map[string]string `toml:"env_http_headers"`
	Auth            struct {
		Command string   `toml:"command"`
		Args    []string `toml:"args"`
	} `toml:"auth"`

	model string // that the file selects with it
}

// A codexConfig is the part of the user's config.toml that chooses a provider.
type codexConfig struct {
	codexChoice
	Profile   string                   `toml:"profile"`
	Profiles  map[string]codexChoice   `toml:"profiles"`
	Providers map[string]codexProvider `toml:"model_providers"`
	// OpenAIBaseURL replaces the address of the built-in provider.
	OpenAIBaseURL string `toml:"openai_base_url"`
}

// codexConfig is zero if the file is absent or damaged.
func (s Setup) codexConfig() (config codexConfig) {
	data, _ := readText(s.file("CODEX_HOME", ".codex", "config.toml"))
	if bounded.UnmarshalTOML(data, &config) != nil {
		return codexConfig{}
	}
	return config
}

// codexAzure returns the provider that the user's config.toml selects, if that is at Azure.
// Otherwise it returns the one called azure, which may be zero.
func (s Setup) codexAzure() (provider codexProvider, selected bool) {
	config := s.codexConfig()
	profile := config.Profiles[config.Profile]
	id := cmp.Or(profile.Provider, config.Provider)
	provider = config.Providers[id]
	named := strings.Contains(strings.ToLower(id+" "+provider.Name), "azure")
	if !named && !azureAddress().MatchString(provider.BaseURL) {
		return config.Providers["azure"], false
	}
	provider.model = cmp.Or(profile.Model, config.Model)
	return provider, true
}

func (p codexProvider) headers(s Setup) http.Header {
	headers := http.Header{}
	for name, value := range p.Headers {
		headers.Set(name, value)
	}
	for name, variable := range p.HeaderVariables {
		if value := s.get(variable); value != "" {
			headers.Set(name, value)
		}
	}
	return headers
}
