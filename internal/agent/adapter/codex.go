package adapter

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/landrail/landrail/internal/agent/login"
	"github.com/landrail/landrail/internal/config"
)

// codex runs OpenAI's Codex CLI.
type codex struct{}

func (codex) Capabilities() Capabilities {
	return Capabilities{Usage: Tokens, Bridge: Supported, Images: Supported}
}

func (c codex) Configure(config.Agent) (Adapter, error) { return c, nil }

func (codex) Vendor() *Vendor {
	return &Vendor{
		Name:           "openai",
		BaseURL:        "https://api.openai.com/v1",
		KeyHeader:      "Authorization",
		KeyScheme:      "Bearer",
		KeyVariables:   []string{"CODEX_API_KEY", "OPENAI_API_KEY"},
		URLVariables:   providers["openai"].URLVariables,
		TokenVariables: []string{"CODEX_ACCESS_TOKEN"},
		LoginArgs:      []string{"login", "--device-auth"},
		Login:          login.Format{File: "auth.json", Parse: parseCodexLogin},
		ModelHost:      "chatgpt.com",
		AuthHost:       "auth.openai.com",
		RegionHosts:    []string{"*.chatgpt.com"},
		LoginNeeds: "device code authorization must be on in ChatGPT, under Settings and then Security; " +
			"in a managed workspace, its administrator turns it on",

		AccountVariables: []string{"OPENAI_ORGANIZATION", "OPENAI_PROJECT"},
	}
}

// codexSettings is the fixed part of config.toml.
const codexSettings = `approval_policy = "never"
cli_auth_credentials_store = "file"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false

# The model's shell keeps our environment. A login shell would reset PATH.
allow_login_shell = false
shell_environment_policy.ignore_default_excludes = true
features.shell_snapshot = false

features.plugins = false
features.apps = false
features.hooks = false
features.api_key_model_discovery = false
features.enable_request_compression = false
`

// codexVariables is the part of config.toml that varies.
type codexVariables struct {
	codexRoute
	Effort   string                  `toml:"model_reasoning_effort,omitempty"`
	Projects map[string]codexProject `toml:"projects"`
	Servers  map[string]codexServer  `toml:"mcp_servers,omitempty"`
	Skills   codexSkills             `toml:"skills"`
}

type codexSkills struct {
	Listed   bool         `toml:"include_instructions"`
	Disabled []codexSkill `toml:"config,omitempty"`
}

type codexServer struct {
	URL      string  `toml:"url"`
	Required bool    `toml:"required"` // or the first turn may begin without its tools
	Approval string  `toml:"default_tools_approval_mode"`
	Timeout  float64 `toml:"tool_timeout_sec"`
}

type codexProject struct {
	Trust string `toml:"trust_level"`
}

func (codex) Prepare(r Request) (Launch, error) {
	env := []string{"CODEX_HOME=" + r.Home}
	if r.Key != "" {
		env = append(env, "CODEX_API_KEY="+r.Key)
	}
	servers := map[string]codexServer{}
	if r.Bridge != "" {
		servers[bridgeName] = codexServer{
			URL:      r.Bridge,
			Required: true,
			Approval: "approve",
			Timeout:  bridgeTimeout.Seconds(),
		}
	}
	variables, err := toml.Marshal(codexVariables{
		Effort:     r.Effort,
		codexRoute: codexRouteOf(r),
		// A trusted project's .codex/config.toml applies, and starts MCP servers.
		Projects: map[string]codexProject{r.Dir: {Trust: "untrusted"}},
		Servers:  servers,
		Skills:   codexSkillsFor(r),
	})
	if err != nil {
		return Launch{}, err
	}
	args := []string{"exec", "--json", "--ignore-rules", "--skip-git-repo-check"}
	if r.Probe {
		args = append(args, "--config=features.unbounded_connection_retries=false")
	}
	const waiver = "--dangerously-bypass-approvals-and-sandbox"
	var trial []string
	switch {
	case slices.Contains(r.Profile.Args, waiver):
	case !r.Unconfined:
		args = append(args, waiver)
	case r.Edits:
		args, trial = append(args, "--sandbox=workspace-write"), []string{"sandbox", "--", "true"}
	default:
		args, trial = append(args, "--sandbox=read-only"), []string{"sandbox", "--", "true"}
	}
	if r.Profile.Model != "" {
		args = append(args, "--model="+r.Profile.Model)
	}
	files := map[string][]byte{"config.toml": append([]byte(codexSettings), variables...)}
	args = append(args, codexImages(r, files)...)
	return Launch{
		Args:  slices.Concat(r.Profile.Command, args, r.Profile.Args, codexSession(r, files), []string{"-"}),
		Env:   env,
		Files: files,
		Stdin: strings.NewReader(r.Prompt),

		SandboxTrial: trial, SandboxWaiver: waiver,
	}, nil
}

func (codex) NewReader(activity func(string)) Reader { return &codexReader{activity: activity} }

// codexLogin is the part of auth.json that carries from call to call. It leaves
// out the API key that the file can also hold.
type codexLogin struct {
	Tokens struct {
		ID        string `json:"id_token"`
		Access    string `json:"access_token"`
		Refresh   string `json:"refresh_token"`
		AccountID string `json:"account_id,omitempty"`
	} `json:"tokens"`
	LastRefresh time.Time `json:"last_refresh"`
}

func parseCodexLogin(data []byte) (login.Credential, error) {
	var file codexLogin
	if json.Unmarshal(data, &file) != nil {
		return login.Credential{}, errors.New("not Codex's auth.json")
	}
	tokens := &file.Tokens
	if _, ok := expiry(tokens.ID); !ok {
		return login.Credential{}, errors.New("tokens.id_token is not a JSON web token")
	}
	credential := login.Credential{Access: tokens.Access, Refresh: tokens.Refresh, Identity: tokens.ID}
	credential.Expires, _ = expiry(tokens.Access)
	var err error
	credential.Whole, err = json.Marshal(file)
	if err != nil {
		return login.Credential{}, err
	}
	tokens.Refresh = ""
	credential.Shared, err = json.Marshal(file)
	return credential, err
}

// expiry reads a JSON web token's expiry, which is zero if it has none.
func expiry(token string) (at time.Time, ok bool) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return at, false
	}
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	var claims struct {
		Expires int64 `json:"exp"`
	}
	if err != nil || json.Unmarshal(payload, &claims) != nil {
		return at, false
	}
	if claims.Expires != 0 {
		at = time.Unix(claims.Expires, 0)
	}
	return at, true
}
