package adapter

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/config"
)

// opencode runs the CLI of that name, on the provider of the profile's model.
type opencode struct{ route }

func (o opencode) Capabilities() Capabilities {
	return Capabilities{Usage: TokensAndCost, Bridge: Supported, Images: Unsupported, toolbox: new(o.toolbox())}
}

func (o opencode) Configure(p config.Agent) (_ Adapter, err error) {
	o.route, err = routeFor(p)
	return o, err
}

// These are the names of its permissions: "edit" covers every tool that writes.
func (opencode) toolbox() toolbox {
	return toolbox{
		always:    []string{"bash", "read", "glob", "grep", "todowrite"},
		editing:   []string{"edit"},
		skills:    []string{"skill"},
		subagents: []string{"task"},
		web:       []string{"webfetch"},
	}
}

type opencodeSettings struct {
	Snapshot  bool                        `json:"snapshot"`
	Formatter bool                        `json:"formatter"` // the repository would choose the program
	LSP       bool                        `json:"lsp"`
	Enabled   []string                    `json:"enabled_providers"`
	Providers map[string]opencodeProvider `json:"provider"`
	Servers   map[string]mcpServer        `json:"mcp,omitempty"`
	// The last rule that matches wins, and "*" is encoded first.
	Permission map[string]string `json:"permission"`
}

type opencodeProvider struct {
	Library string `json:"npm,omitempty"`
	Options struct {
		BaseURL string `json:"baseURL"`
		Key     string `json:"apiKey"`
	} `json:"options"`
	// Models lets it use one that is newer than its own list.
	Models map[string]struct{} `json:"models"`
}

func (o opencode) Prepare(r Request) (Launch, error) {
	provider := opencodeProvider{Models: map[string]struct{}{o.modelName(r): {}}}
	provider.Options.BaseURL = o.versioned(r, map[string]string{"anthropic": "/v1", "google": "/v1beta"})
	provider.Options.Key = r.Key
	o.describeLocal(&provider)
	permission := map[string]string{"*": "deny", "external_directory": "allow"}
	for _, tool := range o.toolbox().allowed(r) {
		permission[tool] = "allow"
	}
	if r.Bridge != "" {
		permission[bridgeName+"_*"] = "allow"
	}
	settings, err := json.Marshal(opencodeSettings{
		Enabled: []string{
			o.provider,
		},
		Providers:  map[string]opencodeProvider{o.provider: provider},
		Permission: permission,
		Servers:    mcpServers(r, "remote"),
	})
	if err != nil {
		return Launch{}, err
	}
	// A title saves the call that would make one up.
	args := []string{"run", "--format=json", "--auto", "--pure", "--title=landrail", "--model=" + r.Profile.Model}
	if r.Effort != "" {
		args = append(args, "--variant="+r.Effort)
	}
	env := []string{"OPENCODE_CONFIG_CONTENT=" + string(settings)}
	disabled := []string{
		"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "SHARE", "PROJECT_CONFIG", "EXTERNAL_SKILLS", "CLAUDE_CODE",
	}
	for _, feature := range disabled {
		env = append(env, "OPENCODE_DISABLE_"+feature+"=1")
	}
	// The repository's plugins run whatever the flags say.
	hide := []string{".opencode", "opencode.json", "opencode.jsonc"}
	if !r.Edits {
		// Reading a file brings in the instructions beside it, which may be the candidate's.
		hide = append(hide, Nested+"AGENTS.md", Nested+"CONTEXT.md")
	}
	return Launch{
		Args: slices.Concat(
			r.Profile.Command,
			args,
			r.Profile.Args,
		),
		Env:   env,
		Hide:  hide,
		Stdin: strings.NewReader(r.Prompt),
		// Without these it downloads its library for plugins at every start. The
		// XDG variables would move the folder for the model's shell as well.
		HomeAt: ".config/opencode",
		Files: map[string][]byte{
			"node_modules/.keep": nil,
			"package-lock.json":  []byte(`{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`),
		},
	}, nil
}

func (o opencode) prepareACP(r Request) (Launch, error) {
	launch, err := o.Prepare(r)
	asks := map[string]string{}
	for _, tool := range o.toolbox().allowed(r) {
		if tool == "bash" || tool == "edit" {
			asks[tool] = "ask"
		}
	}
	launch.Args = []string{"--pure"}
	launch.Env = append(launch.Env, "OPENCODE_PERMISSION="+string(encoded(asks)))
	return launch, err
}

func (opencode) NewReader(activity func(string)) Reader {
	return &opencodeReader{activity: activity}
}
