// Package plugin registers landrail's MCP server and a skill with the agent
// CLIs that can drive it, and takes them out again.
package plugin

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

// name is what hosts call the server and the skill.
const name = "landrail"

// Hosts names the CLIs that have a plugin.
var Hosts = []string{"claude", "codex", "gemini", "opencode", "grok"}

// preapproved are the tools that an explicit request uses with no further question.
var preapproved = []string{"start_run", "poll_run", "get_result", "get_diff"}

// A Server is how a host starts landrail.
type Server struct {
	Binary string
	// Folders are the variables that place landrail's files. Their values are written down.
	Folders map[string]string
	// Keys and Variables name what to pass on from the host's own environment.
	// Keys are those that look secret, which more hosts hold back.
	Keys, Variables []string
}

// A host is where one CLI keeps its servers and skills.
type host struct {
	name     string
	dir      string // holds skills/
	settings string // "" if it gets only a skill
	document document
	entry    func(Server) any
	expands  []string // what it would take for a variable in a path
	caveat   string
}

func locate(hostName string, env proc.Env) (host, error) {
	var relative []string
	folder := func(variable, usual string) string {
		dir := cmp.Or(env.Get(variable), usual)
		if !filepath.IsAbs(dir) && env.Get(variable) != "" {
			relative = append(relative, variable)
		}
		return dir
	}
	home := env.Get("HOME")
	h := host{name: hostName}
	switch hostName {
	case "claude":
		h.dir = folder("CLAUDE_CONFIG_DIR", filepath.Join(home, ".claude"))
		h.settings = filepath.Join(folder("CLAUDE_CONFIG_DIR", home), ".claude.json")
		h.document = jsonDocument("mcpServers")
		h.entry = claudeEntry
		h.expands = []string{"${"}
	case "codex":
		h.dir = folder("CODEX_HOME", filepath.Join(home, ".codex"))
		h.settings = filepath.Join(h.dir, "config.toml")
		h.document, h.entry = tomlDocument{}, codexEntry
	case "gemini":
		h.dir = filepath.Join(folder("GEMINI_CLI_HOME", home), ".gemini")
		h.settings = filepath.Join(h.dir, "settings.json")
		h.document = jsonDocument("mcpServers")
		h.entry = func(s Server) any { return geminiEntry(s, env) }
		h.expands = []string{"$"}
	case "opencode":
		h.dir = folder(
			"OPENCODE_CONFIG_DIR",
			filepath.Join(folder("XDG_CONFIG_HOME", filepath.Join(home, ".config")), "opencode"),
		)
		h.settings = filepath.Join(h.dir, "opencode.jsonc") // which outranks the other
		if _, err := os.Stat(h.settings); err != nil {
			h.settings = filepath.Join(h.dir, "opencode.json")
		}
		h.document = jsonDocument("mcp")
		h.entry = opencodeEntry
		h.expands = []string{"{env:", "{file:"}
	case "grok":
		h.dir = folder("GROK_HOME", filepath.Join(home, ".grok"))
		h.caveat = "this skill has never been run with Grok"
	default:
		return h, fault.New(fault.Usage, "there is no plugin for %q", hostName).
			Then("landrail plugin install %s", strings.Join(Hosts, "|"))
	}
	if !filepath.IsAbs(h.dir) {
		variable := append(relative, "HOME")[0]
		return h, fault.New(fault.InvalidConfig,
			"%s is not an absolute path, so the settings of %s cannot be found", variable, hostName).
			Then("export %s=<an absolute path>", variable)
	}
	return h, nil
}

func (h host) skillDir() string { return filepath.Join(h.dir, "skills", name) }

// admit refuses a path that would not reach the server as it is written.
func (h host) admit(server Server) error {
	for _, path := range slices.AppendSeq([]string{server.Binary}, maps.Values(server.Folders)) {
		for _, mark := range h.expands {
			if strings.Contains(path, mark) {
				return fault.New(fault.InvalidInput, "%s would take the %q in %s for a variable", h.name, mark, path).
					Then("move it to a path without %q, then: landrail plugin install %s", mark, h.name)
			}
		}
	}
	return nil
}

type commandEntry struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

// Claude Code passes on its whole environment.
func claudeEntry(s Server) any {
	return commandEntry{Type: "stdio", Command: s.Binary, Args: []string{"mcp"}, Env: s.Folders}
}

// Gemini CLI holds back what looks secret, unless the entry refers to it. It
// passes an unset one as empty, so of the Variables only those now set are named.
func geminiEntry(s Server, current proc.Env) any {
	secretName, password := regexp.MustCompile(`AUTH|CERT|KEY|PRIVATE`), regexp.MustCompile(`://.*@`)
	heldBack := slices.DeleteFunc(slices.Clone(s.Variables), func(variable string) bool {
		value := current.Get(variable)
		return value == "" || !secretName.MatchString(variable) && !password.MatchString(value)
	})
	env := map[string]string{}
	for _, key := range slices.Concat(s.Keys, heldBack) {
		env[key] = "${" + key + ":-}"
	}
	maps.Copy(env, s.Folders)
	return commandEntry{Command: s.Binary, Args: []string{"mcp"}, Env: env}
}

// opencode passes on its whole environment.
func opencodeEntry(s Server) any {
	return struct {
		Type        string            `json:"type"`
		Command     []string          `json:"command"`
		Environment map[string]string `json:"environment,omitempty"`
	}{Type: "local", Command: []string{s.Binary, "mcp"}, Environment: s.Folders}
}

// Codex passes on little but PATH and HOME, and the variables that the entry names.
func codexEntry(s Server) any {
	type tool struct {
		ApprovalMode string `toml:"approval_mode"`
	}
	tools := map[string]tool{}
	for _, toolName := range preapproved {
		tools[toolName] = tool{ApprovalMode: "approve"}
	}
	return struct {
		Command  string            `toml:"command"`
		Args     []string          `toml:"args"`
		EnvVars  []string          `toml:"env_vars,omitempty"`
		Env      map[string]string `toml:"env,inline,omitempty"`
		Approval string            `toml:"default_tools_approval_mode"`
		Tools    map[string]tool   `toml:"tools"`
	}{
		Command:  s.Binary,
		Args:     []string{"mcp"},
		EnvVars:  slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Keys, s.Variables)))),
		Env:      s.Folders,
		Approval: "prompt",
		Tools:    tools,
	}
}
