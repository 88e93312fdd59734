// Package managed reads the policy that an organisation has installed for an
// agent CLI. The CLI enforces it. landrail shows it to the CLI, and reads only
// what decides how the CLI may be started.
package managed

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/base/bounded"
	"github.com/landrail/landrail/internal/base/proc"
)

// A Policy is what an organisation has set for one CLI. It is zero if there is none.
type Policy struct {
	// Paths exist below the root, and are where the CLI looks.
	Paths []string
	// Model outranks the user's own setting.
	Model string
	// Env holds the variables that it sets for Claude Code, which may choose a cloud.
	Env proc.Env
	// NoBypass means that the CLI's mode without approvals is forbidden.
	NoBypass bool
	// Hooks means that the policy has hooks, which the CLI's switch for all hooks would stop too.
	Hooks bool
	// Obstacle says why the CLI cannot work in a run, and is "" if it can.
	Obstacle string
	// OwnSandbox is the setting that keeps the CLI's own sandbox on, which cannot start inside another.
	OwnSandbox string
	// Gemini is set for that CLI alone.
	Gemini Gemini
}

// Read returns the policy of the named CLI on the machine whose files are below root.
func Read(root, cli string, host proc.Env) (Policy, error) {
	r := reader{root: root}
	switch cli {
	case "claude":
		r.claude(onThisSystem("/etc/claude-code", "/Library/Application Support/ClaudeCode"))
	case "codex":
		r.codex("/etc/codex")
	case "gemini":
		r.gemini(onThisSystem("/etc/gemini-cli", "/Library/Application Support/GeminiCli"), host)
	}
	return r.Policy, r.err
}

func onThisSystem(linux, mac string) string {
	if runtime.GOOS == "darwin" {
		return mac
	}
	return linux
}

// A reader keeps its first error, since a policy that cannot be read must not count as none.
type reader struct {
	Policy
	root string
	err  error
}

func (r *reader) fail(path string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.err = cmp.Or(r.err, fmt.Errorf("%s: %w", path, err))
	}
}

// show adds path to Paths if it exists.
func (r *reader) show(path string) bool {
	_, err := os.Stat(filepath.Join(r.root, path))
	if err == nil {
		r.Paths = append(r.Paths, path)
	}
	r.fail(path, err)
	return err == nil
}

// file returns nil for a file that is absent or blank.
func (r *reader) file(path string) []byte {
	data, err := os.ReadFile(filepath.Join(r.root, path))
	r.fail(path, err)
	return bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
}

func (r *reader) json(path string) []byte {
	data := r.file(path)
	if len(data) == 0 {
		return nil
	}
	data, err := bounded.StandardizeJSONC(data)
	if err != nil {
		r.fail(path, errors.New("it is not valid JSON"))
		return nil
	}
	return data
}

// filesIn lists, in order, the paths of dir's files with that extension.
func (r *reader) filesIn(dir, extension string) (paths []string) {
	entries, err := os.ReadDir(filepath.Join(r.root, dir))
	r.fail(dir, err)
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == extension && name[0] != '.' {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// claudeRouting are the settings with which Claude Code would hold a credential itself, or go round the broker.
var claudeRouting = []string{
	"apiKeyHelper", "env.ANTHROPIC_BASE_URL", "env.ANTHROPIC_API_KEY", "env.ANTHROPIC_AUTH_TOKEN",
	"env.CLAUDE_CODE_OAUTH_TOKEN", "env.AWS_BEARER_TOKEN_BEDROCK", "env.AWS_SECRET_ACCESS_KEY",
	"env.ANTHROPIC_BEDROCK_BASE_URL", "env.ANTHROPIC_VERTEX_BASE_URL", "env.ANTHROPIC_FOUNDRY_BASE_URL",
	"env.ANTHROPIC_FOUNDRY_RESOURCE", "env.ANTHROPIC_FOUNDRY_API_KEY", "env.ANTHROPIC_FOUNDRY_AUTH_TOKEN",
}

func (r *reader) claude(dir string) {
	if runtime.GOOS == "darwin" {
		r.show("/Library/Managed Preferences/com.anthropic.claudecode.plist")
	}
	if !r.show(dir) {
		return
	}
	var onlyItsRules bool
	dropIns := r.filesIn(filepath.Join(dir, "managed-settings.d"), ".json")
	for _, path := range append([]string{filepath.Join(dir, "managed-settings.json")}, dropIns...) {
		file := gjson.ParseBytes(r.json(path))
		r.Model = cmp.Or(file.Get("env.ANTHROPIC_MODEL").Str, file.Get("model").Str, r.Model)
		for name, value := range file.Get("env").ForEach {
			r.Env = r.Env.With(name.Str + "=" + value.String())
		}
		r.NoBypass = r.NoBypass || file.Get("permissions.disableBypassPermissionsMode").Str == "disable"
		onlyItsRules = onlyItsRules || file.Get("allowManagedPermissionRulesOnly").Bool()
		for _, key := range claudeRouting {
			if file.Get(key).Str != "" {
				r.Obstacle = fmt.Sprintf("%s sets %s, and in a run only landrail may hold the credential and "+
					"choose the address", path, key)
			}
		}
	}
	if r.NoBypass && onlyItsRules {
		r.Obstacle = "disableBypassPermissionsMode and allowManagedPermissionRulesOnly in " + dir +
			" make it ask for approvals, which no one can give in a run"
	}
	if servers := filepath.Join(dir, "managed-mcp.json"); len(r.file(servers)) > 0 {
		r.Obstacle = servers + " forbids other lists of MCP servers, and a run needs its own"
	}
}

func (r *reader) codex(dir string) {
	if !r.show(dir) {
		return
	}
	path := filepath.Join(dir, "requirements.toml")
	var required struct {
		Approvals []any    `toml:"allowed_approval_policies"` // names, or tables
		Sandboxes []string `toml:"allowed_sandbox_modes"`
	}
	r.fail(path, bounded.UnmarshalTOML(r.file(path), &required))
	if required.Approvals != nil && !slices.Contains(required.Approvals, any("never")) {
		r.Obstacle = "allowed_approval_policies in " + path + " makes it ask for approvals, which no one can give in a run"
	}
	if required.Sandboxes != nil && !slices.Contains(required.Sandboxes, "danger-full-access") {
		r.OwnSandbox = "allowed_sandbox_modes in " + path
	}
	r.Hooks = len(r.file(filepath.Join(dir, "hooks.json"))) > 0
	for _, name := range []string{"requirements.toml", "config.toml", "managed_config.toml"} {
		var file struct {
			Model string    `toml:"model"`
			Hooks *struct{} `toml:"hooks"`
		}
		path := filepath.Join(dir, name)
		r.fail(path, bounded.UnmarshalTOML(r.file(path), &file))
		r.Hooks = r.Hooks || file.Hooks != nil
		r.Model = file.Model // only the last file outranks the user's
	}
}
