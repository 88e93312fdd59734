package adapter

import (
	"io"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
)

// These streams are written from each CLI's documented format, not recorded.
func TestStreamsThatWereNotRecorded(t *testing.T) {
	t.Parallel()
	const (
		grokSpend = `"usage":{"input_tokens":60,"cache_read_input_tokens":40,"output_tokens":20},"total_cost_usd":0.5`
		piTurn    = `{"type":"turn_end","message":{"content":[{"text":"Done."}],"stopReason":"stop","usage":{"output":20}}}`
		piFailed  = `{"type":"turn_end","message":{"stopReason":"error","errorMessage":"503 busy"}}` + "\n" + `{"type":"agent_end"}`
		stopped   = `{"type":"text","part":{"text":"Summary."}}` + "\n" + `{"type":"step_finish","part":{"reason":"stop"}}`
	)
	for _, c := range []struct {
		cli    string
		events []string
		want   sample
	}{
		{"grok", []string{`{"type":"text","data":"Looking."}`, `{"type":"tool_call","toolName":"grep"}`, `{"type":"text","data":"Do"}`,
			`{"type":"thought","data":"hm"}`, `{"type":"text","data":"ne."}`, `{"type":"end","stopReason":"EndTurn",` + grokSpend + `}`}, sample{"", "Done.", 20}},
		{"grok", []string{`{"type":"text","data":"Half"}`, `{"type":"end","stopReason":"Cancelled"}`}, sample{agent.Other, "Cancelled", 0}},
		{"grok", []string{`{"type":"text","data":"Half"}`}, sample{agent.Other, "without a result", 0}},
		{"grok", []string{`{"type":"max_turns_reached"}`, `{"type":"end","stopReason":"EndTurn"}`}, sample{agent.TurnLimit, "", 0}},
		{"grok", []string{`{"type":"error","message":"max turns reached",` + grokSpend + `}`}, sample{agent.TurnLimit, "max turns", 20}},
		{"grok", []string{`{"type":"error","message":"API error (status 402 Payment Required)"}`}, sample{agent.Quota, "402", 0}},
		{"omp", []string{piTurn, `{"type":"agent_end"}`}, sample{"", "Done.", 20}},
		{"omp", []string{piTurn, `{"type":"agent_end","isTerminal":false}`}, sample{agent.Other, "without a result", 20}},
		{"omp", []string{piTurn, `{"type":"turn_start"}`, piFailed}, sample{agent.Unavailable, "busy", 20}},
		{"pi", []string{piFailed, `{"type":"turn_start"}`, piTurn, `{"type":"agent_end"}`}, sample{"", "Done.", 20}},
		{"pi", []string{`{"type":"turn_end","message":{"stopReason":"length"}}`, `{"type":"agent_end"}`}, sample{agent.Other, "length", 0}},
		{"opencode", []string{stopped, `{"type":"step_start"}`}, sample{agent.Other, "without a result", 0}},
		{"opencode", []string{`{"type":"error","error":{"data":{"message":"Sorry","statusCode":429,"responseBody":"insufficient_quota"}}}`}, sample{agent.Quota, "Sorry", 0}},
		{"gemini", []string{`{"type":"error","message":"Loop detected"}`, `{"type":"result","status":"success"}`}, sample{agent.Other, "Loop", 0}},
	} {
		report := read(c.cli, []byte(strings.Join(c.events, "\n")), Exit{Status: 1})
		got := sample{text: report.Answer, output: report.Usage.Output}
		if f := report.Failure; f != nil {
			if got.class, got.text = f.Class, f.Message; strings.Contains(f.Message, c.want.text) {
				got.text = c.want.text
			}
		}
		if got != c.want {
			t.Errorf("%s %s: got %+v, want %+v", c.cli, c.events, got, c.want)
		}
	}
}

func TestLaunchesThatWereNotRun(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		profile config.Agent
		parts   []string
	}{
		{config.Agent{Adapter: "grok", Model: "grok-build", Tools: []string{"grep", "search_replace"}}, []string{
			"--prompt-file /h/prompt.md", "--tools grep --model grok-build --reasoning-effort high", "GROK_XAI_API_BASE_URL=http://b/v1", "XAI_API_KEY=k",
		}},
		{config.Agent{Adapter: "omp", Model: "xai/grok-4"}, []string{
			"--print --mode json", "--provider xai --model grok-4 --tools bash,read,grep,glob --thinking high", `{"xai":{"baseUrl":"http://b/v1"}}`, "XAI_API_KEY=k",
		}},
	} {
		cli, err := For(c.profile)
		if err != nil {
			t.Fatal(err)
		}
		launch, err := cli.Prepare(Request{Profile: c.profile, Effort: "high", Prompt: "PROMPT", Home: "/h", BaseURL: "http://b/v1", Key: "k"})
		if err != nil {
			t.Fatal(err)
		}
		prompt := launch.Files["prompt.md"]
		if launch.Stdin != nil {
			prompt, _ = io.ReadAll(launch.Stdin)
		}
		all := strings.Join(append(launch.Args, launch.Env...), " ") + string(launch.Files["models.yml"])
		for _, part := range c.parts {
			if !strings.Contains(all, part) || string(prompt) != "PROMPT" {
				t.Errorf("%s lacks %s or the prompt", all, part)
			}
		}
	}
}

func TestTheVendorFollowsTheModel(t *testing.T) {
	t.Parallel()
	for model, want := range map[string][2]string{
		"anthropic/claude-opus-4-7":            {"anthropic", "ANTHROPIC_API_KEY"},
		"google/gemini-2.5-pro":                {"google", "GEMINI_API_KEY"},
		"openrouter/anthropic/claude-opus-4.7": {"anthropic", "OPENROUTER_API_KEY"},
		"openrouter/x-ai/grok-4":               {"xai", "OPENROUTER_API_KEY"},
	} {
		for _, name := range []string{"opencode", "pi", "omp"} {
			cli, err := For(config.Agent{Adapter: name, Model: model})
			if err != nil || [2]string{cli.Vendor().Name, cli.Vendor().KeyVariables[0]} != want {
				t.Errorf("%s %s: got %+v, %v", name, model, cli.Vendor(), err)
			}
		}
	}
}

func TestSettingsThatCannotBeHonouredAreRefused(t *testing.T) {
	t.Parallel()
	for want, profile := range map[string]config.Agent{
		"as PROVIDER/MODEL":       {Adapter: "pi", Model: "sonnet"},
		"openrouter/MAKER/MODEL":  {Adapter: "pi", Model: "openrouter/auto"},
		"same provider":           {Adapter: "opencode", Model: "openai/a", Models: config.Models{High: "anthropic/b"}},
		"codex adapter cannot":    {Adapter: "codex", Tools: []string{"shell"}},
		"command adapter cannot":  {Adapter: "command", Tools: []string{"x"}},
		`no tool "WebSearch"`:     {Adapter: "claude", Tools: []string{"WebSearch"}},
		"with nothing; add one o": {Adapter: "gemini", Tools: []string{}},
	} {
		if _, err := For(profile); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", profile, err, want)
		}
	}
}
