package mcpclient

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/bounded"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
)

// A vendor is where one CLI keeps the user's servers.
type vendor struct {
	file  string
	parse func(data []byte, root string) (map[string]entry, error)
	// policies are patterns of the files in which an organisation may restrict the CLI's servers.
	policies []string
}

// An entry fills in a Server from its settings. Only the named ones are read, so a mistake in another does no harm.
type entry func(*Server) error

func vendorOf(adapter string, host proc.Env) (vendor, bool) {
	home := host.Get("HOME")
	switch adapter {
	case "claude":
		v := vendor{
			file:  filepath.Join(cmp.Or(host.Get("CLAUDE_CONFIG_DIR"), home), ".claude.json"),
			parse: claudeEntries,
		}
		for _, dir := range []string{"/etc/claude-code", "/Library/Application Support/ClaudeCode"} {
			v.policies = append(v.policies, dir+"/managed-*.json", dir+"/managed-settings.d/*.json")
		}
		return v, true
	case "codex":
		return vendor{
			file:     filepath.Join(cmp.Or(host.Get("CODEX_HOME"), filepath.Join(home, ".codex")), "config.toml"),
			parse:    codexEntries,
			policies: []string{"/etc/codex/requirements.toml", "/etc/codex/managed_config.toml"},
		}, true
	case "gemini":
		return vendor{
			file:  filepath.Join(cmp.Or(host.Get("GEMINI_CLI_HOME"), home), ".gemini", "settings.json"),
			parse: geminiEntries,
			policies: []string{
				"/etc/gemini-cli/settings.json", "/Library/Application Support/GeminiCli/settings.json",
				host.Get("GEMINI_CLI_SYSTEM_SETTINGS_PATH"),
			},
		}, true
	}
	return vendor{}, false
}

func (v vendor) entries(root string) (map[string]entry, error) {
	data, err := os.ReadFile(v.file)
	if data = bytes.TrimPrefix(data, []byte("\uFEFF")); err != nil || len(bytes.TrimSpace(data)) == 0 {
		return nil, err
	}
	return v.parse(data, root)
}

// serverRule matches the keys and rules with which the CLIs' policies govern servers.
var serverRule = lazyregexp.New(`(?i)mcp_?servers|"mcp"\s*:|"mcp__`)

// obeyPolicy refuses if an organisation has rules for the CLI's servers. The CLI sees only
// the bridge, so it could not apply them.
func (v vendor) obeyPolicy(agentName string) error {
	for _, pattern := range v.policies {
		files, _ := filepath.Glob(pattern) // a path that is no pattern is tried as it is
		for _, file := range append(files, pattern) {
			data, err := os.ReadFile(file)
			if errors.Is(err, fs.ErrNotExist) || err == nil && !serverRule().Match(data) {
				continue
			}
			return fault.New(fault.NotPermitted, "agent %s: your organisation's policy in %s has rules for MCP "+
				"servers or cannot be read, and landrail cannot hold the servers under `mcp` to it", agentName, file).
				Then("remove agents.%s.mcp from your config.yaml", agentName)
		}
	}
	return nil
}

// A jsonServer is an entry of Claude Code or Gemini CLI.
type jsonServer struct {
	Type      string            `json:"type"`
	Command   string            `json:"command"`
	Args      []string          `json:"args"`
	Env       map[string]string `json:"env"`
	Dir       string            `json:"cwd"`
	URL       string            `json:"url"`
	Headers   map[string]string `json:"headers"`
	TimeoutMS float64           `json:"timeout"`

	HeadersHelper string `json:"headersHelper"` // Claude Code only

	HTTPURL string   `json:"httpUrl"` // Gemini CLI only, like the two below
	Include []string `json:"includeTools"`
	Exclude []string `json:"excludeTools"`
}

type jsonServers struct {
	Servers map[string]json.RawMessage `json:"mcpServers"`
}

// How each CLI refers to a variable. The groups are the name, the default with its mark, and a bare name.
var (
	claudeVariable = lazyregexp.New(`\$\{([^}]+?)(:-[^}]*)?\}()`)
	geminiVariable = lazyregexp.New(`\$\{([^}]+?)(:-[^}]*)?\}|\$(\w+)`)
)

// claudeEntries prefers the servers that the user added for this repository, as Claude Code does.
func claudeEntries(data []byte, root string) (map[string]entry, error) {
	var settings struct {
		jsonServers
		Projects map[string]jsonServers `json:"projects"`
	}
	if err := json.Unmarshal(data, &settings); err != nil {
		return nil, err
	}
	fill := func(s *Server, j jsonServer) error {
		s.inherited, s.headersHelper = s.host, j.HeadersHelper
		if ms, err := strconv.Atoi(s.host.Get("MCP_TIMEOUT")); err == nil {
			s.startTimeout = time.Duration(ms) * time.Millisecond
		}
		return j.fill(s, claudeVariable())
	}
	entries := settings.entries(fill)
	maps.Copy(entries, settings.Projects[root].entries(fill))
	return entries, nil
}

func geminiEntries(data []byte, _ string) (map[string]entry, error) {
	data, err := bounded.StandardizeJSONC(append(data, '\n'))
	if err != nil {
		return nil, errors.New("it is not valid JSON") // the parser's message may quote a credential
	}
	var settings jsonServers
	if err := json.Unmarshal(data, &settings); err != nil {
		return nil, err
	}
	return settings.entries(func(s *Server, j jsonServer) error {
		s.inherited = slices.DeleteFunc(slices.Clone(s.host), func(pair string) bool {
			name, _, _ := strings.Cut(pair, "=")
			return redact.NamesSecret(name)
		})
		s.only, s.except = j.Include, j.Exclude
		for i, tool := range s.only {
			s.only[i], _, _ = strings.Cut(tool, "(")
		}
		if j.HTTPURL != "" {
			j.URL, j.Type = j.HTTPURL, "http"
		}
		return j.fill(s, geminiVariable())
	}), nil
}

func (all jsonServers) entries(fill func(*Server, jsonServer) error) map[string]entry {
	entries := map[string]entry{}
	for name, raw := range all.Servers {
		entries[name] = func(s *Server) error {
			var j jsonServer
			if err := json.Unmarshal(raw, &j); err != nil {
				return err
			}
			return fill(s, j)
		}
	}
	return entries
}

func (j jsonServer) fill(s *Server, variable *regexp.Regexp) (err error) {
	switch {
	case j.Type == "stdio", j.Type == "" && j.URL == "":
		s.transports = []transport{stdio}
	case j.Type == "":
		s.transports = []transport{streamable, sse}
	case j.Type == "http", j.Type == "streamable-http":
		s.transports = []transport{streamable}
	case j.Type == "sse":
		s.transports = []transport{sse}
	default:
		return fmt.Errorf("its type is %q, and landrail supports stdio, http and sse", j.Type)
	}
	expand := func(text string) string {
		return variable.ReplaceAllStringFunc(text, func(reference string) string {
			parts := variable.FindStringSubmatch(reference)
			fallback, optional := strings.CutPrefix(parts[2], ":-")
			value, missing := s.variable(parts[1] + parts[3])
			if !optional && parts[3] == "" {
				err = cmp.Or(err, missing)
			} else if !optional && missing != nil {
				return reference // as in a shell command's own $1
			}
			return cmp.Or(value, fallback)
		})
	}
	for _, arg := range append([]string{j.Command}, j.Args...) {
		s.args = append(s.args, expand(arg))
	}
	s.env = map[string]string{}
	for name, value := range j.Env {
		s.env[name] = expand(value)
	}
	for name, value := range j.Headers {
		s.setHeader(name, expand(value))
	}
	s.dir, s.url = expand(j.Dir), expand(j.URL)
	s.callTimeout = time.Duration(j.TimeoutMS * float64(time.Millisecond))
	return err
}

// variable reads a variable that the settings refer to, and notes it as one that may hold a credential.
func (s *Server) variable(name string) (string, error) {
	if len(s.host.Only(name)) == 0 {
		return "", fmt.Errorf("it needs the variable %s, which is not set", name)
	}
	s.expanded = s.expanded.With(name + "=" + s.host.Get(name))
	return s.host.Get(name), nil
}

// A codexServer is an entry of Codex, which expands no variables and names them instead.
type codexServer struct {
	Enabled      *bool             `json:"enabled"`
	Command      string            `json:"command"`
	Args         []string          `json:"args"`
	Env          map[string]string `json:"env"`
	EnvVars      []json.RawMessage `json:"env_vars"` // a name, or a table that has one
	Dir          string            `json:"cwd"`
	URL          string            `json:"url"`
	TokenVar     string            `json:"bearer_token_env_var"`
	Headers      map[string]string `json:"http_headers"`
	HeaderVars   map[string]string `json:"env_http_headers"`
	Only         []string          `json:"enabled_tools"`
	Except       []string          `json:"disabled_tools"`
	StartSeconds float64           `json:"startup_timeout_sec"`
	CallSeconds  float64           `json:"tool_timeout_sec"`
}

func codexEntries(data []byte, _ string) (map[string]entry, error) {
	var settings struct {
		Servers map[string]any `toml:"mcp_servers"`
	}
	if err := bounded.UnmarshalTOML(data, &settings); err != nil {
		return nil, err
	}
	entries := map[string]entry{}
	for name, table := range settings.Servers {
		entries[name] = func(s *Server) error {
			var c codexServer
			raw, err := json.Marshal(table)
			if err := cmp.Or(err, json.Unmarshal(raw, &c)); err != nil {
				return err
			}
			return c.fill(s)
		}
	}
	return entries, nil
}

func (c codexServer) fill(s *Server) error {
	if c.Enabled != nil && !*c.Enabled {
		return errors.New("it has `enabled = false`")
	}
	s.only, s.except = c.Only, c.Except
	s.startTimeout = time.Duration(c.StartSeconds * float64(time.Second))
	s.callTimeout = time.Duration(c.CallSeconds * float64(time.Second))
	if c.URL == "" {
		s.transports, s.args = []transport{stdio}, append([]string{c.Command}, c.Args...)
		s.dir, s.env, s.inherited = c.Dir, c.Env, s.host.Operational()
		for _, raw := range c.EnvVars {
			var passed struct{ Name string }
			if json.Unmarshal(raw, &passed.Name) != nil && json.Unmarshal(raw, &passed) != nil {
				return errors.New("`env_vars` must list the names of variables")
			}
			if value, missing := s.variable(passed.Name); missing == nil {
				s.inherited = s.inherited.With(passed.Name + "=" + value)
			}
		}
		return nil
	}
	s.transports, s.url = []transport{streamable}, c.URL
	for name, value := range c.Headers {
		s.setHeader(name, value)
	}
	for name, variable := range c.HeaderVars {
		if value, _ := s.variable(variable); value != "" { // Codex leaves out a header whose variable is not set
			s.setHeader(name, value)
		}
	}
	if c.TokenVar == "" {
		return nil
	}
	token, err := s.variable(c.TokenVar)
	s.setHeader("Authorization", "Bearer "+token)
	return err
}
