package cloud

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

var (
	responsesPaths = lazyregexp.New(`^/responses(/compact)?$`)
	messagesPaths  = lazyregexp.New(`^/v1/messages(/count_tokens)?$`)
)

// Azure is Azure OpenAI for Codex, and Microsoft Foundry for Claude Code.
var Azure = Service{
	CLIs: []string{"claude", "codex"},
	Secrets: []string{
		"AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN", "AZURE_CLIENT_SECRET",
		"ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_FOUNDRY_AUTH_TOKEN",
	},
	settings: []string{
		"AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_VERSION", "AZURE_TENANT_ID", "AZURE_CLIENT_ID",
		"AZURE_AUTHORITY_HOST", "AZURE_CONFIG_DIR", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_SKIP_FOUNDRY_AUTH",
		"ANTHROPIC_FOUNDRY_RESOURCE", "ANTHROPIC_FOUNDRY_BASE_URL",
	},
	Selected: func(s Setup) bool {
		if s.cli == "claude" {
			return s.on("CLAUDE_CODE_USE_FOUNDRY")
		}
		_, selected := s.codexAzure()
		return selected
	},
	Find: func(s Setup) (*Account, error) {
		if s.cli == "claude" {
			return findFoundry(s)
		}
		return findAzureOpenAI(s)
	},
}

func findFoundry(s Setup) (*Account, error) {
	endpoint := cmp.Or(s.BaseURL, s.get("ANTHROPIC_FOUNDRY_BASE_URL"))
	if endpoint == "" {
		resource := s.get("ANTHROPIC_FOUNDRY_RESOURCE")
		if resource == "" {
			return nil, fault.New(fault.InvalidConfig, "Microsoft Foundry needs the name of your resource").
				Then("export ANTHROPIC_FOUNDRY_RESOURCE=<its name>")
		}
		if err := checkLabel("ANTHROPIC_FOUNDRY_RESOURCE", resource); err != nil {
			return nil, err
		}
		endpoint = "https://" + resource + ".services.ai.azure.com/anthropic"
	}
	account := s.claudeAccount(endpoint)
	account.paths = messagesPaths()
	var err error
	switch key, token := cmp.Or(s.Key, s.get("ANTHROPIC_FOUNDRY_API_KEY")), s.get("ANTHROPIC_FOUNDRY_AUTH_TOKEN"); {
	case token != "" && s.Key == "":
		account.authorize = inHeader("Authorization", "Bearer ", token)
	case key != "" || s.on("CLAUDE_CODE_SKIP_FOUNDRY_AUTH"):
		account.authorize = keyOrToken("X-Api-Key", key)
	default:
		account.authorize, err = s.entra("ANTHROPIC_FOUNDRY_API_KEY")
	}
	return account, cmp.Or(err, s.checkBeside("ANTHROPIC_FOUNDRY_BASE_URL", endpoint))
}

func findAzureOpenAI(s Setup) (*Account, error) {
	var own codexProvider
	if s.BaseURL == "" { // or its key would go to an address that it was not meant for
		own, _ = s.codexAzure()
	}
	address, err := url.Parse(strings.TrimSpace(cmp.Or(s.BaseURL, own.BaseURL, s.get("AZURE_OPENAI_ENDPOINT"))))
	if err != nil || address.Host == "" {
		return nil, fault.New(fault.InvalidConfig, "Azure OpenAI needs the address of your resource").
			Then("export AZURE_OPENAI_ENDPOINT=https://<its name>.openai.azure.com")
	}
	query := address.Query()
	for name, value := range own.Query {
		query.Set(name, value)
	}
	// The portal shows the address of the resource, or that of a whole request.
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/responses")
	if version := s.get("AZURE_OPENAI_API_VERSION"); address.Path == "" && version != "" && len(query) == 0 {
		query.Set("api-version", version)
	}
	if version := query.Get("api-version"); address.Path == "" && strings.HasPrefix(version, "20") {
		address.Path = "/openai" // the API whose versions are dates
	}
	address.Path, address.RawPath, address.RawQuery = cmp.Or(address.Path, "/openai/v1"), "", ""

	if own.KeyVariable == "" && s.get("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN") != "" {
		if err := s.checkBeside("AZURE_OPENAI_ENDPOINT", address.String()); err != nil {
			return nil, err
		}
	}
	headers := own.headers(s)
	authorize, err := s.azureAuthorizer(own, headers)
	if err != nil {
		return nil, err
	}
	return &Account{
		Endpoint: address.String(), Model: own.model, paths: responsesPaths(), headers: headers,
		authorize: func(r *http.Request, body []byte) ([]string, error) {
			all := r.URL.Query()
			maps.Copy(all, query)
			r.URL.RawQuery = all.Encode()
			return authorize(r, body)
		},
	}, nil
}

func (s Setup) azureAuthorizer(own codexProvider, headers http.Header) (egress.Authorizer, error) {
	key := cmp.Or(s.Key, s.get(own.KeyVariable), own.Token)
	switch {
	case key != "":
	case own.KeyVariable != "":
		return nil, fault.New(fault.AuthMissing,
			"Codex's config.toml takes the key for Azure from %s, which is not set", own.KeyVariable).
			Then("export %s=<your key>", own.KeyVariable)
	case own.Auth.Command != "":
		return withBearer(tokenFrom(helper{
			name: "the auth command in Codex's config.toml", login: "az login", env: s.env,
			args: append([]string{own.Auth.Command}, own.Auth.Args...),
		})), nil
	case headers.Get("Api-Key")+headers.Get("Authorization") != "":
	case s.get("AZURE_OPENAI_API_KEY") != "":
		key = s.get("AZURE_OPENAI_API_KEY")
	case s.get("AZURE_OPENAI_AD_TOKEN") != "":
		return inHeader("Authorization", "Bearer ", s.get("AZURE_OPENAI_AD_TOKEN")), nil
	default:
		return s.entra("AZURE_OPENAI_API_KEY")
	}
	return keyOrToken("Api-Key", key), nil
}

// keyOrToken sends a resource's key in header. People put an Entra token in the same variable, and that is a bearer's.
func keyOrToken(header, secret string) egress.Authorizer {
	if strings.HasPrefix(secret, "eyJ") && strings.Count(secret, ".") == 2 {
		return inHeader("Authorization", "Bearer ", secret)
	}
	return inHeader(header, "", secret)
}
