package adapter

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
)

// providers are the model APIs that a CLI can be given a key for, by the name
// that such CLIs put before a model's.
var providers = map[string]Vendor{
	"anthropic": {
		BaseURL:        "https://api.anthropic.com",
		VersionPath:    "/v1",
		KeyHeader:      "x-api-key",
		KeyVariables:   []string{"ANTHROPIC_API_KEY"},
		TokenVariables: []string{"ANTHROPIC_AUTH_TOKEN"},
		// Claude Code takes a socket for an address too. We cannot, so it is refused.
		URLVariables: []string{
			"ANTHROPIC_BASE_URL",
			"ANTHROPIC_API_BASE",
			"ANTHROPIC_API_URL",
			"ANTHROPIC_UNIX_SOCKET",
		},
	},
	"google": {
		BaseURL: "https://generativelanguage.googleapis.com", VersionPath: "/v1beta", KeyHeader: "x-goog-api-key",
		KeyVariables: []string{"GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"},
		URLVariables: []string{"GOOGLE_GEMINI_BASE_URL", "GEMINI_BASE_URL", "GEMINI_API_BASE"},
	},
	"openai": {
		BaseURL: "https://api.openai.com/v1", KeyHeader: "Authorization", KeyScheme: "Bearer",
		KeyVariables: []string{"OPENAI_API_KEY"},
		URLVariables: []string{"OPENAI_BASE_URL", "OPENAI_API_BASE", "OPENAI_API_BASE_URL"},
	},
	"openrouter": {
		BaseURL: "https://openrouter.ai/api/v1", KeyHeader: "Authorization", KeyScheme: "Bearer",
		KeyVariables: []string{"OPENROUTER_API_KEY"},
		URLVariables: []string{"OPENROUTER_BASE_URL", "OPENROUTER_API_BASE"},
	},
	"xai": {
		BaseURL:      "https://api.x.ai/v1",
		KeyHeader:    "Authorization",
		KeyScheme:    "Bearer",
		KeyVariables: []string{"XAI_API_KEY"},
		URLVariables: []string{
			"GROK_XAI_API_BASE_URL",
			"GROK_MODELS_BASE_URL",
			"XAI_BASE_URL",
			"XAI_API_BASE",
			"XAI_API_BASE_URL",
		},
	},
}

// APIs describes each provider's API, in the order of their names.
func APIs() (apis []Vendor) {
	for _, name := range slices.Sorted(maps.Keys(providers)) {
		apis = append(apis, providers[name])
	}
	return apis
}

// APIKeyVariables are those of KeyVariables that every client of the API reads, and not just one CLI.
func (v *Vendor) APIKeyVariables() []string {
	for _, api := range providers {
		if api.BaseURL == v.BaseURL {
			return api.KeyVariables
		}
	}
	return nil
}

// A route is the provider of a profile's models, and who makes them. It is zero
// for a profile that names no model.
type route struct{ provider, maker string }

func routeOf(model string) (route, error) {
	provider, name, _ := strings.Cut(model, "/")
	if strings.HasPrefix(provider, "github-copilot") {
		return route{}, fmt.Errorf(
			"landrail does not support GitHub Copilot; use a provider that takes an API key, in place of %q",
			model,
		)
	}
	if _, known := providers[provider]; !known || name == "" {
		return route{}, fmt.Errorf("write the model %q as PROVIDER/MODEL, where PROVIDER is ollama or one of %s",
			model, strings.Join(slices.Sorted(maps.Keys(providers)), ", "))
	}
	if provider != "openrouter" {
		return route{provider: provider, maker: provider}, nil
	}
	// A reseller does not make one maker's models independent of each other.
	maker, name, _ := strings.Cut(strings.TrimPrefix(name, "~"), "/")
	if name == "" || maker == provider {
		return route{}, fmt.Errorf("write the model %q as openrouter/MAKER/MODEL, so that its vendor is known", model)
	}
	return route{provider: provider, maker: strings.ReplaceAll(maker, "-", "")}, nil
}

// routeFor refuses a profile whose vendor would change with the effort.
func routeFor(p config.Agent) (route, error) {
	if NamesOllama(p) {
		return localRoute(), nil
	}
	if p.Model == "" && p.Models == (config.Models{}) {
		return route{}, nil
	}
	main, err := routeOf(p.Model)
	if err != nil {
		return route{}, fmt.Errorf("`model`: %w", err)
	}
	for _, model := range []string{p.Models.Low, p.Models.Medium, p.Models.High} {
		if other, _ := routeOf(cmp.Or(model, p.Model)); other != main {
			return route{}, fmt.Errorf(
				"`models`: %q and %q need the same provider and vendor; give each its own profile",
				model,
				p.Model,
			)
		}
	}
	return main, nil
}

// Vendor has no KeyVariables while the route is zero.
func (r route) Vendor() *Vendor {
	vendor := providers[r.provider]
	if r.provider == Ollama {
		vendor.KeyHeader, vendor.KeyScheme = "Authorization", "Bearer"
	}
	vendor.Name = r.maker
	vendor.TokenVariables = []string{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_OAUTH_TOKEN", "GOOGLE_API_KEY"}
	for _, provider := range providers {
		vendor.TokenVariables = append(vendor.TokenVariables, provider.KeyVariables...)
	}
	return &vendor
}

// modelName is the model's name without its provider's.
func (r route) modelName(request Request) string {
	return strings.TrimPrefix(request.Profile.Model, r.provider+"/")
}

// versioned is the request's base URL with the API version that a CLI expects
// in it for this provider, if any.
func (r route) versioned(request Request, versions map[string]string) string {
	return strings.TrimSuffix(cmp.Or(request.BaseURL, providers[r.provider].BaseURL), "/") + versions[r.provider]
}

// addCost adds to a cost that a CLI looked up in its own price list. Zero is
// what it says of a model that is not listed, so the cost stays unknown.
func addCost(u *agent.Usage, dollars float64) {
	if dollars <= 0 {
		return
	}
	if u.CostUSD != nil {
		dollars += *u.CostUSD
	}
	u.CostUSD = &dollars
}
