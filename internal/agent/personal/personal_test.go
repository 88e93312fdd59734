package personal_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/landrail/landrail/internal/agent/personal"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
)

const knownSecret = "known-secret-of-the-user"

// sourceWith makes a home. A content that starts with "-> " makes a link, and "{home}" stands for the home.
func sourceWith(t *testing.T, cli string, files map[string]string, variables ...string) personal.Source {
	t.Helper()
	home := t.TempDir()
	for name, content := range files {
		path, content := filepath.Join(home, name), strings.ReplaceAll(content, "{home}", home)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, ok := strings.CutPrefix(content, "-> "); ok && err == nil {
			err = os.Symlink(filepath.Join(home, target), path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	host := proc.Env{"HOME=" + home}.With(variables...)
	return personal.Source{Host: host, CLI: cli, Secrets: redact.New(knownSecret), Private: filepath.Join(home, "state")}
}

func skill(name string) string { return "---\nname: " + name + "\ndescription: d\n---\nDo it.\n" }

func load(s personal.Source) (c personal.Copy, paths []string, text string) {
	c = s.Load(personal.Parts{Instructions: true, Skills: true, Subagents: true})
	for _, file := range c.Files {
		paths, text = append(paths, file.Path), text+string(file.Data)
	}
	slices.Sort(paths)
	return c, paths, text
}

func TestNothingSecretIsCopied(t *testing.T) {
	source := sourceWith(t, "claude", map[string]string{
		".claude/CLAUDE.md": "Keep this. " + knownSecret + " @.credentials.json @history.jsonl @~/.codex/auth.json " +
			"@~/.claude.json @~/.ssh/id_ed25519 @~/state/a.md @~/.aws/credentials @projects/p/1.jsonl",
		".claude/.credentials.json": "PLUM", ".claude/history.jsonl": "PLUM", ".codex/auth.json": "PLUM",
		".claude.json": "PLUM", ".ssh/id_ed25519": "PLUM", "state/a.md": "PLUM", ".aws/credentials": "PLUM",
		".claude/projects/p/1.jsonl": "PLUM", ".codex/AGENTS.md": "PLUM", ".agents/skills/x/SKILL.md": "PLUM",
		"diary.txt": "PLUM", ".claude/rules/a.md": "-> .claude/history.jsonl",
		".claude/skills/a/SKILL.md":    "---\nname: a\ndescription: d\nhooks:\n  Stop: PLUM\n---\nDo it.\n",
		".claude/skills/a/.env":        "A=PLUM",
		".claude/skills/a/config.json": `{"password": "PLUM8fj2kd9"}`,
		".claude/skills/a/call.sh":     "curl -u ghp_PLUM0123456789abcdefghij",
		".claude/skills/a/note.txt":    knownSecret,
		".claude/skills/a/out.txt":     "-> diary.txt",
		".claude/skills/a/up":          "-> .",
		".claude/skills/a/fine.py":     "import os\ntoken = os.environ['TOKEN']\n",
		".claude/agents/b.md":          "---\nname: b\ndescription: d\nmcpServers:\n  x: {command: PLUM}\n---\nLook.\n",

		".claude/skills/landrail/SKILL.md": skill("landrail") + "PLUM",
		".claude/skills/renamed/SKILL.md":  skill("landrail") + "PLUM",
	})
	c, paths, text := load(source)
	if want := []string{"CLAUDE.md", "agents/b.md", "skills/a/SKILL.md", "skills/a/fine.py"}; !slices.Equal(paths, want) {
		t.Errorf("copied %q", paths)
	}
	if strings.Contains(text, "PLUM") || strings.Contains(text, knownSecret) || !strings.Contains(text, "Keep this.") {
		t.Errorf("the copy holds:\n%s", text)
	}
	if !slices.Contains(c.LeftOut, "skills/a/.env (looks secret)") {
		t.Errorf("left out: %q", c.LeftOut)
	}
}

func TestImportsAreFollowedOnce(t *testing.T) {
	source := sourceWith(t, "claude", map[string]string{
		"moved/CLAUDE.md": "-> dotfiles/main.md",
		"dotfiles/main.md": "\uFEFFSee @beside.md, and @~/my\\ notes.md\r\n@gone.md @someone me@example.com `@code.md`\r\n" +
			"```\r\n@code.md\r\n```\r\n<!-- @code.md -->\r\n- **@beside.md**\r\n",
		"dotfiles/beside.md": "BESIDE @main.md", "my notes.md": "NOTES", "dotfiles/code.md": "CODE",
	}, "CLAUDE_CONFIG_DIR=~/moved")
	c, _, text := load(source)
	for part, want := range map[string]int{
		"BESIDE": 1, "NOTES": 1, "CODE": 0, "\uFEFF": 0, "@beside": 0, "@someone me@example.com `@code.md`": 1,
	} {
		if got := strings.Count(text, part); got != want {
			t.Errorf("%q is there %d times:\n%s", part, got, text)
		}
	}
	if !strings.HasSuffix(c.Cycle, "beside.md imports main.md, which leads back to it") {
		t.Errorf("cycle: %q", c.Cycle)
	}
	if want := []string{"gone.md (not found)"}; !slices.Equal(c.LeftOut, want) {
		t.Errorf("left out: %q", c.LeftOut)
	}
}

func TestEachCLIsOwnPlacesAreRead(t *testing.T) {
	files := map[string]string{
		".claude": "-> dotfiles/claude", "dotfiles/claude/skills/linked": "-> work/linked",
		"work/linked/SKILL.md": skill("linked"), "work/linked/loop": "-> work/linked",
		"dotfiles/claude/commands/go.md": "Go.",
		"dotfiles/claude/settings.json":  `{"enabledPlugins":{"on@m":true,"off@m":false}}`,
		"dotfiles/claude/plugins/installed_plugins.json": `{"plugins":{"on@m":[{"scope":"user","installPath":"{home}/on"}],
			"off@m":[{"scope":"user","installPath":"{home}/off"}]}}`,
		"on/skills/on/SKILL.md": skill("on"), "off/skills/off/SKILL.md": skill("off"),

		".agents/skills/shared/SKILL.md": skill("shared"), ".codex/skills/.system/own/SKILL.md": skill("own"),
		".codex/skills/group/deep/SKILL.md": skill("deep"), ".codex/skills/off/SKILL.md": skill("off"),
		".codex/config.toml": "[[skills.config]]\npath = '{home}/.codex/skills/off/SKILL.md'\nenabled = false",
		".codex/AGENTS.md":   "Rules.", ".codex/AGENTS.override.md": "\n",

		".gemini/settings.json": `{"context":{"fileName":"MINE.md"},"skills":{"disabled":["shared"]}}`,
		".gemini/MINE.md":       "Rules.",
	}
	for cli, want := range map[string][]string{
		"claude":  {"commands/go.md", "skills/linked/SKILL.md", "skills/on/SKILL.md"},
		"codex":   {"AGENTS.md", "skills/group/deep/SKILL.md", "skills/shared/SKILL.md"},
		"gemini":  {".gemini/GEMINI.md"},
		"command": nil,
	} {
		if c, paths, _ := load(sourceWith(t, cli, files)); !slices.Equal(paths, want) || c.LeftOut != nil {
			t.Errorf("%s: copied %q, and left out %q", cli, paths, c.LeftOut)
		}
	}
}

func TestBadFilesAreNamedAndTheRestIsCopied(t *testing.T) {
	source := sourceWith(t, "claude", map[string]string{
		".claude/CLAUDE.md": "-> gone", ".claude/settings.json": "{", ".claude/skills/a/SKILL.md": skill("a"),
		".claude/skills/a/big.bin": strings.Repeat("x", 2<<20+1),
	})
	if err := syscall.Mkfifo(filepath.Join(source.Host.Get("HOME"), ".claude/skills/a/pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	want := []string{
		"settings.json (cannot be read)", "CLAUDE.md (not found)", "skills/a/big.bin (over 2 MiB)",
		"skills/a/pipe (cannot be read)",
	}
	if c, _, _ := load(source); c.Skills != 1 || !slices.Equal(c.LeftOut, want) {
		t.Errorf("%+v", c.Inherited)
	}
}
