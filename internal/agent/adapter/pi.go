package adapter

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/config"
)

// pi runs the pi coding agent, on the provider of the profile's model.
type pi struct{ route }

func (p pi) Capabilities() Capabilities {
	return Capabilities{Usage: TokensAndCost, Bridge: Unsupported, Images: Unsupported, toolbox: new(p.toolbox())}
}

func (p pi) Configure(profile config.Agent) (_ Adapter, err error) {
	p.route, err = routeFor(profile)
	return p, err
}

// Its grep and find need programs that it would download; the shell does their work.
func (pi) toolbox() toolbox {
	return toolbox{always: []string{"bash", "read", "ls"}, editing: []string{"edit", "write"}}
}

type piModels struct {
	Providers map[string]piProvider `json:"providers"`
}

type piProvider struct {
	BaseURL string `json:"baseUrl"`
	piLocal
}

func (p pi) Prepare(r Request) (Launch, error) {
	flags := append([]string{"--no-prompt-templates", "--no-context-files", "--no-themes"}, piBrought(r)...)
	launch, err := p.launch(r, "models.json", p.toolbox(), flags...)
	if err != nil {
		return Launch{}, err
	}
	if r.Probe {
		launch.Files["settings.json"] = []byte(`{"retry":{"maxRetries":2,"provider":{"maxRetries":0}}}`)
	}
	launch.Env = append(launch.Env, "PI_OFFLINE=1", "PI_TELEMETRY=0", "PI_SKIP_VERSION_CHECK=1")
	launch.Hide = []string{".pi"} // no flag stops its settings, which can name the shell
	return launch, nil
}

// launch is what pi and omp have in common.
func (p pi) launch(r Request, modelsFile string, tools toolbox, flags ...string) (Launch, error) {
	models, err := json.Marshal(
		piModels{
			Providers: map[string]piProvider{
				p.provider: {
					BaseURL: p.versioned(r, map[string]string{"google": "/v1beta"}),
					piLocal: p.describeLocal(r),
				},
			},
		},
	)
	if err != nil {
		return Launch{}, err
	}
	args := []string{
		"--print", "--mode", "json", "--no-extensions", "--no-skills",
		"--provider", p.provider, "--model", p.modelName(r), "--tools", strings.Join(tools.allowed(r), ","),
	}
	if r.Effort != "" {
		args = append(args, "--thinking", r.Effort)
	}
	files := map[string][]byte{modelsFile: models}
	args = append(args, piSession(r, files)...)
	env := []string{"PI_CODING_AGENT_DIR=" + r.Home}
	if variables := p.Vendor().KeyVariables; len(variables) > 0 {
		env = append(env, variables[0]+"="+r.Key)
	}
	return Launch{
		Args: slices.Concat(r.Profile.Command, args, flags, r.Profile.Args), Env: env,
		Files: files, Stdin: strings.NewReader(r.Prompt),
	}, nil
}

func (pi) NewReader(activity func(string)) Reader { return &piReader{activity: activity} }

// omp runs oh-my-pi, a fork of pi with the same events.
type omp struct{ pi }

func (o omp) Capabilities() Capabilities {
	return Capabilities{Usage: TokensAndCost, Bridge: Unsupported, Images: Unsupported, toolbox: new(o.toolbox())}
}

func (o omp) Configure(p config.Agent) (_ Adapter, err error) {
	o.route, err = routeFor(p)
	return o, err
}

func (omp) toolbox() toolbox {
	return toolbox{always: []string{"bash", "read", "grep", "glob"}, editing: []string{"edit", "write"}}
}

func (o omp) Prepare(r Request) (Launch, error) {
	launch, err := o.launch(
		r,
		"models.yml",
		o.toolbox(),
		"--approval-mode",
		"yolo",
		"--no-title",
		"--no-rules",
		"--no-lsp",
	)
	// It also takes settings, hooks and MCP servers from other tools' files.
	launch.Hide = []string{
		".omp",
		".pi",
		".agent",
		".agents",
		".claude",
		".codex",
		".cursor",
		".gemini",
		".opencode",
		".vscode",
		".windsurf",
		".env",
		".mcp.json",
		"mcp.json",
		".ssh.json",
		"ssh.json",
		"opencode.json",
		"opencode.jsonc",
		"bunfig.toml",
		".github/copilot-instructions.md",
		"AGENTS.md",
		"CLAUDE.md",
	}
	return launch, err
}
