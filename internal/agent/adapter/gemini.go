package adapter

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/config"
)

// geminiMaxStdin is where Gemini CLI cuts its input, with only a warning.
const geminiMaxStdin = 8 << 20

// gemini runs Google's Gemini CLI.
type gemini struct {
	// asks keeps its approvals on, which a list of core tools would switch off.
	asks bool
}

func (g gemini) Capabilities() Capabilities {
	return Capabilities{
		Usage:           Tokens,
		Bridge:          Supported,
		Images:          Unsupported,
		toolbox:         new(g.toolbox()),
		expandsMentions: true,
	}
}

func (g gemini) Configure(config.Agent) (Adapter, error) { return g, nil }

func (gemini) Vendor() *Vendor { return route{provider: "google", maker: "google"}.Vendor() }

func (gemini) toolbox() toolbox {
	return toolbox{
		always:    []string{"run_shell_command", "read_file", "list_directory", "glob", "grep_search"},
		editing:   []string{"write_file", "replace"},
		skills:    []string{"activate_skill"},
		subagents: []string{"invoke_agent"},
	}
}

// geminiSettings is the part of settings.json that geminiDefaults does not fix.
type geminiSettings struct {
	General struct {
		Updates       bool `json:"enableAutoUpdate"`
		UpdateNotices bool `json:"enableAutoUpdateNotification"`
		Attempts      int  `json:"maxAttempts,omitempty"`
	} `json:"general"`
	Tools struct {
		Core      []string `json:"core"`
		Confirmed []string `json:"confirmationRequired,omitempty"`
	} `json:"tools"`
	ModelConfigs struct {
		Aliases map[string]geminiAlias `json:"customAliases,omitempty"`
	} `json:"modelConfigs"`
	Servers map[string]mcpServer `json:"mcpServers,omitempty"`
}

type geminiAlias struct {
	Extends string `json:"extends"`
	Model   struct {
		Generate struct {
			Thinking geminiThinking `json:"thinkingConfig"`
		} `json:"generateContentConfig"`
	} `json:"modelConfig"`
}

type geminiThinking struct {
	Level  string `json:"thinkingLevel,omitempty"`
	Budget int    `json:"thinkingBudget,omitempty"`
}

// geminiDefaults is the fixed part of settings.json, without its closing brace.
const geminiDefaults = `{
"security": {"auth": {"selectedType": "gemini-api-key"}},
"privacy": {"usageStatisticsEnabled": false},
"telemetry": {"enabled": false},
"advanced": {"ignoreLocalEnv": true},
"hooksConfig": {"enabled": false},
`

// geminiEfforts replace the settings that each family of models inherits. Not
// every Gemini 3 model has a medium level, so that effort keeps the default.
var geminiEfforts = map[string]map[string]geminiThinking{
	"low":    {"chat-base-2.5": {Budget: 1024}, "chat-base-3": {Level: "LOW"}},
	"medium": {"chat-base-2.5": {Budget: 8192}},
	"high":   {"chat-base-2.5": {Budget: 24576}, "chat-base-3": {Level: "HIGH"}},
}

func (g gemini) Prepare(r Request) (Launch, error) {
	if r.Unconfined {
		return Launch{}, errors.New(
			"landrail runs gemini only with its own sandbox off, so not under `sandbox: none`; choose another agent",
		)
	}
	if len(r.Prompt) > geminiMaxStdin {
		return Launch{}, errors.New("gemini would cut the prompt at 8 MiB; shorten the goal, or choose another agent")
	}
	var settings geminiSettings
	if r.Probe {
		settings.General.Attempts = 3
	}
	settings.Tools.Core = g.toolbox().allowed(r)
	allowedServer := "none"
	settings.Servers = mcpServers(r, "http")
	if settings.Servers != nil {
		allowedServer = bridgeName
		settings.Tools.Core = append(
			settings.Tools.Core,
			"mcp_"+bridgeName+"_*",
		) // it denies whatever is not in this list
	}
	if g.asks {
		settings.Tools.Confirmed = slices.DeleteFunc(
			append(g.toolbox().editing, "run_shell_command"),
			func(tool string) bool {
				return !slices.Contains(settings.Tools.Core, tool)
			},
		)
	}
	settings.ModelConfigs.Aliases = map[string]geminiAlias{}
	for family, thinking := range geminiEfforts[r.Effort] {
		alias := geminiAlias{Extends: "chat-base"}
		alias.Model.Generate.Thinking = thinking
		settings.ModelConfigs.Aliases[family] = alias
	}
	variables, err := json.Marshal(settings)
	if err != nil {
		return Launch{}, err
	}
	args := []string{
		"--output-format=stream-json", "--approval-mode=yolo",
		// Trusting the folder any other way runs its hooks and MCP servers.
		"--skip-trust", "--extensions=none", "--allowed-mcp-server-names=" + allowedServer,
		// With no model, each turn first pays another model to choose one.
		"--model=" + cmp.Or(r.Profile.Model, "pro"),
	}
	files := map[string][]byte{
		".gemini/settings.json": append([]byte(geminiDefaults+geminiSwitches(r)), variables[1:]...),
	}
	args = append(args, geminiSession(r, files)...)
	return geminiOnCloud(r, Launch{
		Args: slices.Concat(r.Profile.Command, args, geminiAttachments(r), r.Profile.Args),
		Env: []string{
			"GEMINI_CLI_HOME=" + r.Home, "GEMINI_SANDBOX=false", "GEMINI_CLI_NO_RELAUNCH=true",
			"GOOGLE_GEMINI_BASE_URL=" + r.BaseURL, "GEMINI_API_KEY=" + r.Key,
		},
		Files: files,
		Hide:  []string{".gemini", ".geminiignore", "GEMINI.md", Nested + "GEMINI.md"},
		Stdin: strings.NewReader(r.Prompt),
	}), nil
}

func (g gemini) prepareACP(r Request) (Launch, error) {
	g.asks = true
	launch, err := g.Prepare(r)
	launch.Args = []string{
		"--skip-trust",
		"--extensions=none",
		"--allowed-mcp-server-names=none",
		"--model=" + cmp.Or(r.Profile.Model, "pro"),
	}
	return launch, err
}

func (gemini) NewReader(activity func(string)) Reader {
	return &geminiReader{speech: speech{activity: activity}}
}
