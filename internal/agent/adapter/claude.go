package adapter

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/agent/login"
	"github.com/landrail/landrail/internal/config"
)

// claude runs Claude Code.
type claude struct{}

func (c claude) Capabilities() Capabilities {
	return Capabilities{Usage: TokensAndCost, Bridge: Supported, Images: Supported, toolbox: new(c.toolbox())}
}

func (c claude) Configure(config.Agent) (Adapter, error) { return c, nil }

func (claude) Vendor() *Vendor {
	return &Vendor{
		Name:           "anthropic",
		BaseURL:        "https://api.anthropic.com",
		KeyHeader:      "x-api-key",
		KeyVariables:   []string{"ANTHROPIC_API_KEY"},
		URLVariables:   providers["anthropic"].URLVariables,
		TokenVariables: []string{"ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"},
		KeepsCeiling:   true,
		LoginArgs:      []string{"auth", "login"},
		Login:          login.Format{File: ".credentials.json", Parse: parseClaudeLogin},
		ModelHost:      "api.anthropic.com",
		AuthHost:       "platform.claude.com",

		BearerVariable:       claudeBearerVariable,
		SubscriptionVariable: claudeSubscriptionVariable,
	}
}

func (claude) toolbox() toolbox {
	return toolbox{
		always:  []string{"Bash", "Read", "Glob", "Grep", "Task"},
		editing: []string{"Edit", "Write", "NotebookEdit"},
		skills:  []string{"Skill"},
		web:     []string{"WebFetch"},
	}
}

func (c claude) Prepare(r Request) (Launch, error) {
	args := []string{
		"--print", "--output-format=stream-json", "--verbose",
		// The user's settings are the empty Home. Without this, the repository's
		// run hooks and can redirect the base URL, even under --bare.
		"--setting-sources=user", "--strict-mcp-config",
	}
	files := map[string][]byte{}
	addClaudeCatalog(r, files)
	args = append(args, claudeSession(r, files)...)
	if r.Bridge != "" { // in a file, since every user can read the arguments
		files["mcp.json"] = encoded(claudeServers{Servers: mcpServers(r, "http")})
		args = append(args, "--mcp-config="+path.Join(r.Home, "mcp.json"))
	}
	if r.Unconfined { // its file tools then keep to the workspace
		args = append(args, "--permission-mode=acceptEdits", "--allowedTools=Bash,WebFetch,mcp__"+bridgeName)
	} else {
		args = append(args, claudeSettingsFlag(r), "--dangerously-skip-permissions")
	}
	args = append(args, "--tools="+strings.Join(c.toolbox().allowed(r), ","))
	if r.Profile.Model != "" {
		args = append(args, "--model="+r.Profile.Model)
	}
	if r.Effort != "" {
		args = append(args, "--effort="+r.Effort)
	}
	env := []string{
		"CLAUDE_CONFIG_DIR=" + r.Home,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_AUTOUPDATER=1",
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",
		"CLAUDE_CODE_DISABLE_ATTACHMENTS=1",      // or it acts on the prompt's @paths and keywords
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1", // so that the first result is the last
	}
	if !r.Unconfined {
		env = append(env, "IS_SANDBOX=1") // lets root skip permissions
	}
	if r.BaseURL != "" {
		env = append(env, "ANTHROPIC_BASE_URL="+r.BaseURL)
	}
	env = append(env, claudePayment(r)...)
	if r.Key != "" && r.KeyVariable != claudeSubscriptionVariable && r.Ceiling > 0 {
		// It looks at its budget between requests, so subagents side by side would each pass it.
		env = append(env, "CLAUDE_CODE_MAX_TOOL_USE_CONCURRENCY=1")
	}
	var stdin io.Reader = strings.NewReader(r.Prompt)
	if len(r.Images) > 0 || r.Live {
		args, stdin = append(args, "--input-format=stream-json"), claudeInputWithImages(r)
	}
	return Launch{
		Args:  slices.Concat(r.Profile.Command, args, r.Profile.Args, claudeBudget(r)),
		Env:   claudeOnCloud(r, env),
		Files: files,
		Stdin: stdin,
	}, nil
}

// claudeSettingsFlag switches off Claude Code's own sandbox. Before each fetch it would also ask Anthropic
// about the host, which a sandbox that pays with a key cannot do. The user's list of hosts decides instead.
func claudeSettingsFlag(r Request) string {
	if r.WebFetch {
		return `--settings={"sandbox":{"enabled":false},"skipWebFetchPreflight":true}`
	}
	return `--settings={"sandbox":{"enabled":false}}`
}

type claudeServers struct {
	Servers map[string]mcpServer `json:"mcpServers"`
}

// claudeBudget is the flag for the request's ceiling. The last one counts, so
// it is left out where the profile sets a lower one.
func claudeBudget(r Request) []string {
	const flag = "--max-budget-usd"
	words := strings.Fields(strings.ReplaceAll(strings.Join(r.Profile.Args, " "), flag+"=", flag+" "))
	own := r.Ceiling
	for i := 1; i < len(words); i++ {
		if words[i-1] == flag {
			own, _ = strconv.ParseFloat(words[i], 64) // Claude Code refuses what is no number
		}
	}
	if r.Ceiling <= 0 || own < r.Ceiling {
		return nil
	}
	return []string{flag + "=" + strconv.FormatFloat(r.Ceiling, 'f', -1, 64)}
}

func (claude) NewReader(activity func(string)) Reader { return &claudeReader{activity: activity} }

// claudeLogin is the part of .credentials.json that carries from call to call.
type claudeLogin struct {
	OAuth struct {
		AccessToken      string   `json:"accessToken"`
		RefreshToken     string   `json:"refreshToken,omitempty"`
		ExpiresAt        int64    `json:"expiresAt,omitempty"` // Unix milliseconds
		Scopes           []string `json:"scopes"`
		ClientID         string   `json:"clientId,omitempty"`
		SubscriptionType string   `json:"subscriptionType,omitempty"`
		RateLimitTier    string   `json:"rateLimitTier,omitempty"`
	} `json:"claudeAiOauth"`
}

// parseClaudeLogin reads a credential file, or a token from `claude setup-token`.
func parseClaudeLogin(data []byte) (login.Credential, error) {
	var file claudeLogin
	oauth := &file.OAuth
	if token := bytes.TrimSpace(data); bytes.HasPrefix(token, []byte("sk-ant-oat")) {
		oauth.AccessToken = string(token)
	} else if json.Unmarshal(data, &file) != nil {
		return login.Credential{}, errors.New(
			"neither a token from `claude setup-token` nor Claude Code's .credentials.json",
		)
	}
	if len(oauth.Scopes) == 0 {
		oauth.Scopes = []string{"user:inference"}
	}
	credential := login.Credential{Access: oauth.AccessToken, Refresh: oauth.RefreshToken}
	if oauth.ExpiresAt != 0 {
		credential.Expires = time.UnixMilli(oauth.ExpiresAt)
	}
	credential.Whole, _ = json.Marshal(file) // strings and integers always encode
	oauth.RefreshToken = ""
	credential.Shared, _ = json.Marshal(file)
	return credential, nil
}
