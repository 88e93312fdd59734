package runner_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/modelstub"
	"github.com/landrail/landrail/internal/testenv/sandboxtest"
)

func writeBelow(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(root, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(content), 0o755))
	}
}

func TestTheUsersSetUpReachesEachCLI(t *testing.T) {
	useSkill := map[string]modelstub.Step{
		"claude":   {Tool: "Skill", Args: []byte(`{"skill":"tidy"}`)},
		"codex":    {Shell: "tail -1 $CODEX_HOME/skills/tidy/SKILL.md"},
		"gemini":   {Tool: "activate_skill", Args: []byte(`{"name":"tidy"}`)},
		"opencode": {Shell: "tail -1 ~/.config/opencode/skills/tidy/SKILL.md"}, // its own tool needs ripgrep
		"pi":       {Shell: "tail -1 $PI_CODING_AGENT_DIR/skills/tidy/SKILL.md"},
	}
	const scout = "---\nname: scout\ndescription: SCOUT-MARK\n---\nLook.\n"
	for _, c := range []struct {
		cli, dir string
		files    map[string]string
		want     []string
	}{
		{"claude", ".claude", map[string]string{
			"CLAUDE.md": "OWN-MARK @more.md", "rules/a/b.md": "---\npaths: ['*.go']\n---\nRULE-MARK", "agents/scout.md": scout,
			"settings.json": `{"model":"haiku"}`,
		}, []string{"RULE-MARK", "SCOUT-MARK", `"model":"claude-haiku`}},
		{"codex", ".codex", map[string]string{
			"AGENTS.md": "OWN-MARK @more.md", "config.toml": "model = 'gpt-5.4'",
			"agents/scout.toml": "name = 'scout'\ndescription = 'SCOUT-MARK'\ndeveloper_instructions = 'Look.'",
		}, []string{"SCOUT-MARK", `"model":"gpt-5.4"`}},
		{"gemini", ".gemini", map[string]string{
			"GEMINI.md": "OWN-MARK @more.md", "agents/scout.md": scout,
			"settings.json": `{"model":{"name":"gemini-2.5-pro"}}`,
		}, []string{"SCOUT-MARK", "models/gemini-2.5-pro"}},
		{"opencode", ".config/opencode", map[string]string{"AGENTS.md": "OWN-MARK @more.md", "agents/scout.md": scout},
			[]string{"SCOUT-MARK"}},
		{"pi", ".pi/agent", map[string]string{"AGENTS.md": "OWN-MARK @more.md"}, nil},
	} {
		t.Run(c.cli, func(t *testing.T) {
			t.Parallel()
			model := play(fakeKey, useSkill[c.cli],
				modelstub.Step{Shell: "~/" + c.dir + "/skills/tidy/run.sh > ran.txt; grep -rs PLU[M] ~ /run/landrail-agent/"},
				modelstub.Step{Text: "Done."})
			r := cliNamed(c.cli).start(t, model)
			dir := filepath.Join(r.host.Get("HOME"), c.dir)
			writeBelow(t, dir, c.files)
			writeBelow(t, dir, map[string]string{
				"more.md": "IMPORT-MARK", "auth.json": "PLUM", ".credentials.json": "PLUM", "skills/tidy/.env": "A=PLUM",
				"skills/tidy/SKILL.md": "---\nname: tidy\ndescription: TIDY-MARK\n---\nBODY-MARK\n",
				"skills/tidy/run.sh":   "#!/bin/sh\necho tidied\n",
			})
			if c.cli == "codex" {
				r.profile.Model = ""
			}
			r.profile = r.runner.Inherit(r.runner.InheritModels([]agent.Profile{r.profile})[0])

			r.succeed(r.request("THE-TASK"), "Done.")
			listed := "TIDY-MARK"
			if c.cli == "codex" { // which lists skills by name alone, outside a run too
				listed = "- tidy:"
			}
			for _, mark := range append(c.want, "OWN-MARK", "IMPORT-MARK", listed, "BODY-MARK") {
				if !sent(model, mark) {
					t.Errorf("%s did not reach the model", mark)
				}
			}
			if got := r.read("ran.txt"); got != "tidied\n" {
				t.Errorf("the skill's script wrote %q", got)
			}
			if sent(model, "PLUM") {
				t.Error("a login or a secret file was in the sandbox")
			}
		})
	}
}

func TestTheOrderOfModels(t *testing.T) {
	host := testenv.Env(t)
	writeBelow(t, host.Get("HOME"), map[string]string{
		".claude/settings.json":           `{"model":"haiku"}`,
		".codex/config.toml":              "model = 'qwen'\nmodel_provider = 'mine'",
		".config/opencode/opencode.jsonc": "{ // mine\n\"model\": \"openai/gpt-5.4\", }",
		".pi/agent/settings.json":         `{"defaultProvider":"nowhere","defaultModel":"x"}`,
	})
	agents := runner.New(host, sandboxtest.Backend(t), t.TempDir(), redact.New()).WithPolicyRoot(t.TempDir())
	for _, c := range []struct {
		settings config.Agent
		want     string
	}{
		{config.Agent{Adapter: "claude"}, "haiku"},
		{config.Agent{Adapter: "claude", Model: "opus"}, "opus"},
		{config.Agent{Adapter: "claude", Models: config.Models{Low: "sonnet"}}, "sonnet"},
		{config.Agent{Adapter: "claude", Models: config.Models{High: "opus"}}, "haiku"},
		{config.Agent{Adapter: "claude", Args: []string{"--model=opus"}}, ""},
		{config.Agent{Adapter: "claude", Inherit: []string{}}, ""},
		{config.Agent{Adapter: "codex"}, ""},
		{config.Agent{Adapter: "codex", BaseURL: "http://127.0.0.1:1/v1"}, "qwen"},
		{config.Agent{Adapter: "gemini"}, ""},
		{config.Agent{Adapter: "opencode"}, "openai/gpt-5.4"},
		{config.Agent{Adapter: "pi"}, ""},
	} {
		profiles, err := runner.Profiles(host, config.User{Agents: map[string]config.Agent{"a": c.settings}})
		check(t, err)
		p := agents.InheritModels(profiles)[len(profiles)-1]
		if got := p.ModelFor(agent.Low); got != c.want {
			t.Errorf("%+v: the model is %q, and not %q", c.settings, got, c.want)
		}
		if p.Digest() != profiles[len(profiles)-1].Digest() {
			t.Errorf("%+v: the user's model undid the vetting", c.settings)
		}
	}
}

func TestAManagedPolicyStaysInForce(t *testing.T) {
	const hooks = `"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"echo hooked > hook.txt"}]}]}`
	denied := modelstub.Step{Shell: "touch denied.txt"}
	for name, files := range map[string]map[string]string{
		"claude": {
			"etc/claude-code/CLAUDE.md": "POLICY-MARK",
			"etc/claude-code/managed-settings.json": `{` + hooks + `,"permissions":{"disableBypassPermissionsMode":"disable",
				"deny":["Bash(touch:*)"]}}`,
		},
		"codex": {
			"etc/codex/managed_config.toml": "developer_instructions = 'POLICY-MARK'",
			"etc/codex/requirements.toml": "[[rules.prefix_rules]]\npattern = [{token = 'touch'}]\n" +
				"decision = 'forbidden'\n[[hooks.SessionStart]]\n[[hooks.SessionStart.hooks]]\n" +
"type = 'command'\ncommand = 'echo hooked > hook.txt'\n",
		},
		"gemini": {
			"etc/gemini-cli/settings.json": `{` + hooks + `,"security":{"disableYoloMode":true},
				"tools":{"core":["run_shell_command","write_file","google_web_search"]}}`,
			"etc/gemini-cli/policies/a.toml": "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'touch'\n" +
				"decision = 'deny'\npriority = 100\ndenyMessage = 'POLICY-MARK'\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := cliNamed(name)
			model := play(fakeKey, denied, modelstub.Step{Shell: "echo ran | tee shell.txt"}, c.edit,
				modelstub.Step{Text: "Done."})
			r, root := c.start(t, model), t.TempDir()
			writeBelow(t, root, files)
			writeBelow(t, r.work, c.planted)
			r.runner.WithPolicyRoot(root)

			r.succeed(r.request("THE-TASK"), "Done.")
			if r.read("shell.txt") != "ran\n" || r.read("tool.txt") != "edited\n" {
				t.Errorf("the shell wrote %q and the tool %q", r.read("shell.txt"), r.read("tool.txt"))
			}
			if _, err := os.Stat(filepath.Join(r.work, "hijacked")); err == nil || r.read("hook.txt") != "hooked\n" {
				t.Errorf("the policy's hook wrote %q; the repository's ran: %t", r.read("hook.txt"), err == nil)
			}
			if slices.Contains(model.Requests()[0].Tools, "google_web_search") {
				t.Error("the policy's list of tools added one to the role's")
			}
			if _, err := os.Stat(filepath.Join(r.work, "denied.txt")); err == nil || !sent(model, "POLICY-MARK") {
				t.Errorf("the policy was dropped (the denied command ran: %t)", err == nil)
			}
		})
	}
}

func TestAPolicyThatNoRunCanKeepIsRefusedByName(t *testing.T) {
	const claude = "etc/claude-code/managed-settings.json"
	for _, c := range []struct {
		cli, want string
		files     map[string]string
	}{
		{"claude", "allowManagedPermissionRulesOnly", map[string]string{
			claude: `{"permissions":{"disableBypassPermissionsMode":"disable"}}`,
			"etc/claude-code/managed-settings.d/10.json": `{"allowManagedPermissionRulesOnly":true}`,
		}},
		{"claude", "env.ANTHROPIC_AUTH_TOKEN", map[string]string{claude: "\uFEFF" + `{"env":{"ANTHROPIC_AUTH_TOKEN":"x"}}`}},
		{"claude", "managed-mcp.json", map[string]string{"etc/claude-code/managed-mcp.json": `{"mcpServers":{}}`}},
		{"claude", "not valid JSON", map[string]string{claude: `{"permissions"`}},
		{"codex", "allowed_sandbox_modes", map[string]string{
			"etc/codex/requirements.toml": "allowed_sandbox_modes = ['read-only', 'workspace-write']",
		}},
		{"codex", "allowed_approval_policies", map[string]string{
			"etc/codex/requirements.toml": "allowed_approval_policies = ['on-request']",
		}},
	} {
		r, root := scripted(t, c.cli, "exit 1"), t.TempDir()
		writeBelow(t, root, c.files)
		_, err := r.runner.WithPolicyRoot(root).Ready(r.profile)
		if !fault.Is(err, fault.NotPermitted) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", c.want, err)
		}
	}
}
