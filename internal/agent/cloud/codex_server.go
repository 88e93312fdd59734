package cloud

import "cmp"

// A CodexServer is a provider other than OpenAI that the user's config.toml selects.
type CodexServer struct {
	// ID is its name in that file.
	ID string
	// BaseURL and KeyVariable may be empty, and so may Model, which the file selects with it.
	BaseURL, KeyVariable, Model string
	// UsesOpenAIKey means that it takes the credential that OpenAI would get.
	UsesOpenAIKey bool
	// Elaborate means that it also needs headers, a query, or a token that is in no variable.
	Elaborate bool
}

// CodexServer returns the provider that the user's config.toml selects, or false if that is OpenAI.
func (s Setup) CodexServer() (CodexServer, bool) {
	config := s.codexConfig()
	profile := config.Profiles[config.Profile]
	id := cmp.Or(profile.Provider, config.Provider)
	provider := config.Providers[id]
	return CodexServer{
		ID:            id,
		BaseURL:       provider.BaseURL,
		KeyVariable:   provider.KeyVariable,
		Model:         cmp.Or(profile.Model, config.Model),
		UsesOpenAIKey: provider.UsesOpenAIKey,
		Elaborate: provider.Token+provider.Auth.Command != "" ||
			len(provider.Query)+len(provider.Headers)+len(provider.HeaderVariables) > 0,
	}, id != "" && id != "openai"
}
