package cloud

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/bounded"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/proc"
)

// A Setup is what the user has told one CLI, and landrail, about paying.
type Setup struct {
	// BaseURL and Key are the profile's own, which come before the CLI's settings.
	BaseURL, Key string

	cli string
	env proc.Env // with the variables of the CLI's own settings
	// awsExport is the command in Claude Code's settings that prints AWS credentials.
	awsExport string
	// geminiAuth is the way to pay that Gemini CLI's settings select.
	geminiAuth string
}

// SetupOf reads the user's own settings for a CLI, never a repository's. Like
// the CLIs, it passes over a file that it cannot read.
func SetupOf(host proc.Env, cli string) Setup {
	s := Setup{cli: cli, env: host}
	switch cli {
	case "claude":
		var settings struct {
			Env    map[string]json.RawMessage `json:"env"`
			Export string                     `json:"awsCredentialExport"`
		}
		readSettings(s.file("CLAUDE_CONFIG_DIR", ".claude", "settings.json"), &settings)
		s.awsExport = settings.Export
		for _, name := range slices.Sorted(maps.Keys(settings.Env)) {
			var value string
			if json.Unmarshal(settings.Env[name], &value) != nil {
				value = string(settings.Env[name]) // a number or a boolean
			}
			s.env = s.env.With(name + "=" + value)
		}
	case "gemini":
		var settings struct {
			Security struct {
				Auth struct {
					Selected string `json:"selectedType"`
				} `json:"auth"`
			} `json:"security"`
		}
		readSettings(s.file("GEMINI_CLI_HOME", "", ".gemini/settings.json"), &settings)
		s.geminiAuth = settings.Security.Auth.Selected
		dotenv, _ := readText(s.file("GEMINI_CLI_HOME", "", ".gemini/.env"))
		s.env = proc.Env(assignments(string(dotenv))).With(host...)
	}
	return s
}

// Under returns the setup with the variables of an organisation's policy, which outrank the user's.
func (s Setup) Under(policy proc.Env) Setup {
	s.env = s.env.With(policy...)
	return s
}

// checkBeside keeps a credential that is exported beside the address in variable from going to another server.
func (s Setup) checkBeside(variable, endpoint string) error {
	exported, err := netaddr.HostOf(s.get(variable))
	if chosen, _ := netaddr.HostOf(endpoint); err != nil || s.Key != "" || chosen == exported {
		return nil
	}
	return fault.New(fault.InvalidConfig, "its credential is exported beside %s, which names %s, but would go elsewhere",
		variable, exported).
		Then("unset %s, or name the other address's key in the profile's key_env", variable)
}

func (s Setup) get(names ...string) string {
	for _, name := range names {
		if value := strings.TrimSpace(s.env.Get(name)); value != "" {
			return value
		}
	}
	return ""
}

// on reports whether a variable is switched on.
func (s Setup) on(name string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(s.get(name)))
}

// file is the path of name in the folder that variable names, or else in that folder of the user's home.
// It is "" if that is not absolute, since it would then lie in the repository.
func (s Setup) file(variable, folder, name string) string {
	dir := cmp.Or(s.get(variable), filepath.Join(s.get("HOME"), folder))
	if rest, inHome := strings.CutPrefix(dir, "~/"); inHome {
		dir = filepath.Join(s.get("HOME"), rest)
	}
	if !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(dir, name)
}

func (s Setup) has(program string) bool {
	_, err := s.env.LookPath(program)
	return err == nil
}

// claudeModelVariables give the names that Claude's models have in the user's account.
var claudeModelVariables = []string{
	"ANTHROPIC_MODEL", "ANTHROPIC_DEFAULT_OPUS_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL",
	"ANTHROPIC_DEFAULT_HAIKU_MODEL", "ANTHROPIC_DEFAULT_FABLE_MODEL", "ANTHROPIC_SMALL_FAST_MODEL",
	"ANTHROPIC_BEDROCK_REGION_PREFIX", "ANTHROPIC_BEDROCK_SERVICE_TIER", "CLAUDE_CODE_SUBAGENT_MODEL",
	"CLAUDE_CODE_MAX_OUTPUT_TOKENS", "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS", "DISABLE_PROMPT_CACHING",
}

// claudeAccount returns an account with what Claude Code takes on every cloud.
func (s Setup) claudeAccount(endpoint string, env ...string) *Account {
	headers := http.Header{}
	for line := range strings.Lines(s.get("ANTHROPIC_CUSTOM_HEADERS")) {
		if name, value, ok := strings.Cut(line, ":"); ok {
			headers.Set(strings.TrimSpace(name), strings.TrimSpace(value))
		}
	}
	return &Account{
		Endpoint:   strings.TrimRight(endpoint, "/"),
		Env:        s.env.Only(claudeModelVariables...).With(env...),
		parameters: []string{"beta"},
		headers:    headers,
	}
}

// readText returns a file without its byte order mark.
func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	return bytes.TrimPrefix(data, []byte("\uFEFF")), err
}

func readSettings(path string, settings any) {
	data, _ := readText(path)
	if plain, err := bounded.StandardizeJSONC(data); err == nil {
		_ = json.Unmarshal(plain, settings) // a field of the wrong type stays empty; the others are still read
	}
}

// assignments returns the NAME=value pairs of a .env file.
func assignments(text string) (pairs []string) {
	for line := range strings.Lines(text) {
		name, value, ok := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if !ok || strings.HasPrefix(name, "#") {
			continue
		}
		value = strings.TrimSpace(value)
		if strings.IndexAny(value, `"'`) == 0 {
			value, _, _ = strings.Cut(value[1:], value[:1])
		} else {
			value, _, _ = strings.Cut(value, "#")
		}
		pairs = append(pairs, strings.TrimSpace(name)+"="+strings.TrimSpace(value))
	}
	return pairs
}
