package adapter

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
)

// grok runs xAI's Grok Build CLI.
type grok struct{}

// Reports promises no cost, since the CLI prints one only when the server does.
func (g grok) Capabilities() Capabilities {
	return Capabilities{Usage: Tokens, Bridge: Unsupported, Images: Unsupported, toolbox: new(g.toolbox())}
}

func (g grok) Configure(config.Agent) (Adapter, error) { return g, nil }

func (grok) Vendor() *Vendor { return route{provider: "xai", maker: "xai"}.Vendor() }

func (grok) toolbox() toolbox {
	return toolbox{
		always:  []string{"run_terminal_cmd", "read_file", "grep", "list_dir"},
		editing: []string{"search_replace"},
	}
}

func (g grok) Prepare(r Request) (Launch, error) {
	if r.Unconfined {
		return Launch{}, errors.New(
			"landrail runs grok only with its own sandbox off, so not under `sandbox: none`; choose another agent",
		)
	}
	args := []string{
		"--prompt-file", path.Join(r.Home, "prompt.md"), // it reads no stdin
		"--verbatim", "--output-format", "streaming-json", "--always-approve", "--disable-web-search",
		"--tools", strings.Join(g.toolbox().allowed(r), ","),
	}
	if r.Profile.Model != "" {
		args = append(args, "--model", r.Profile.Model)
	}
	if r.Effort != "" {
		args = append(args, "--reasoning-effort", r.Effort)
	}
	return Launch{
		Args: slices.Concat(r.Profile.Command, args, r.Profile.Args),
		Env: []string{
			"GROK_HOME=" + r.Home, "GROK_SANDBOX=off", "GROK_DISABLE_AUTOUPDATER=1",
			"GROK_XAI_API_BASE_URL=" + r.BaseURL, "GROK_MODELS_BASE_URL=" + r.BaseURL, "XAI_API_KEY=" + r.Key,
		},
		Files: map[string][]byte{"prompt.md": []byte(r.Prompt)},
		Hide:  []string{".grok", ".agents", ".claude", ".cursor", ".mcp.json", ".envrc", "AGENTS.md", "CLAUDE.md"},
	}, nil
}

func (grok) NewReader(activity func(string)) Reader {
	return &grokReader{speech: speech{activity: activity}}
}

// A grokEvent is one line of streaming-json output.
type grokEvent struct {
	Type  string    `json:"type"`
	Data  string    `json:"data"`
	Tool  string    `json:"toolName"`
	Input toolInput `json:"rawInput"`

	// An end or an error has the rest.
	StopReason string      `json:"stopReason"`
	Message    string      `json:"message"`
	Usage      claudeUsage `json:"usage"` // Anthropic's field names
	CostUSD    *float64    `json:"total_cost_usd"`
}

type grokReader struct {
	speech

	outOfTurns bool
	closing    *grokEvent
}

func (r *grokReader) Line(line []byte) bool {
	var event grokEvent
	// A field whose type has changed is left empty; the others are still read.
	_ = json.Unmarshal(line, &event)
	switch event.Type {
	case "text":
		r.add(event.Data)
	case "tool_call":
		r.toolCall(event.Input.describe(event.Tool))
	case "max_turns_reached":
		r.outOfTurns = true
	case "end", "error":
		r.closing = &event
		r.activity(string(r.text))
	}
	return r.closing != nil
}

func (r *grokReader) Report(exit Exit) Report {
	var report Report
	if end := r.closing; end == nil {
		report.Failure = unfinished(exit, "")
	} else {
		report.Usage.CostUSD = end.CostUSD
		end.Usage.addTo(&report.Usage)
		// Both spellings are in use.
		if !r.outOfTurns && end.Type == "end" && (end.StopReason == "EndTurn" || end.StopReason == "end_turn") {
			return r.answer(report)
		}
		report.Failure = classify(cmp.Or(end.Message, "the turn ended with "+end.StopReason), exit.Now)
	}
	if r.outOfTurns {
		report.Failure.Class = agent.TurnLimit
	}
	return report
}
