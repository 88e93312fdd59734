package adapter

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/landrail/landrail/internal/base/bounded"
	"github.com/landrail/landrail/internal/base/frontmatter"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/safetext"
)

// harmlessKeys are those of a skill's or a subagent's front matter that start no
// program, name no server and grant no permission. A key that we do not know is dropped.
var harmlessKeys = []string{
	"name", "display_name", "description", "when_to_use", "argument-hint", "arguments", "color",
	"license", "compatibility", "metadata", "version",
	"disable-model-invocation", "user-invocable", "paths", "context", "agent", "skills", "mode",
	"tools", "disallowedTools", "disallowed-tools",
	"model", "effort", "temperature", "maxTurns", "max_turns", "timeout_mins",
}

// The two ways in which a skill has Claude Code run a command as it loads.
var (
	inlineCommand = lazyregexp.New("(^|[\\s\\pZ\\v\\x{FEFF}])!(`)")
	fencedCommand = lazyregexp.New("```!+")
)

// Disarm returns a file of a skill or a subagent without its hooks, MCP servers,
// addresses, permissions and inline commands. name is its path in a Request's Home.
// A support file stays as it is. The result is nil for a file that must be left out.
func Disarm(name string, data []byte) []byte {
	name = strings.ToLower(name)
	place, _, _ := strings.Cut(strings.TrimPrefix(name, ".gemini/"), "/")
	switch {
	case strings.Contains(name, "-plugin/plugin.json"): // makes the folder a plugin, with hooks and servers
		return nil
	case place == "agents" && path.Ext(name) == ".toml":
		return disarmCodexAgent(data)
	case place == "skills" && strings.HasSuffix(name, "/agents/openai.yaml"): // names servers under `dependencies`
		return encodeFields(frontmatter.Fields(string(data)), []string{"interface", "policy"})
	case path.Base(name) == "skill.md", (place == "agents" || place == "commands") && path.Ext(name) == ".md":
		return disarmMarkdown(data)
	case data == nil:
		return []byte{}
	}
	return data
}

// disarmMarkdown writes the front matter anew, so that no CLI can read in it what we did not.
func disarmMarkdown(data []byte) []byte {
	text, err := safetext.Decode(data)
	if err != nil {
		text = strings.ToValidUTF8(strings.ReplaceAll(string(data), "\r\n", "\n"), "\uFFFD")
	}
	header, body, found := frontmatter.Split(text)
	body = inlineCommand().ReplaceAllString(body, "${1}[not run for you] $2")
	body = fencedCommand().ReplaceAllString(body, "```sh ")
	if !found {
		return []byte(body)
	}
	fields := frontmatter.Fields(header)
	if slices.ContainsFunc(fields, func(f frontmatter.Field) bool { return strings.HasPrefix(f.Key, "agent_card") }) {
		return nil // a subagent of Gemini CLI that runs on a server
	}
	return slices.Concat([]byte("---\n"), encodeFields(fields, harmlessKeys), []byte("---\n"+body))
}

// encodeFields writes the fields with those keys as YAML, one to a line.
func encodeFields(fields []frontmatter.Field, keys []string) []byte {
	out := bytes.NewBuffer([]byte{})
	for _, field := range fields {
		var value bytes.Buffer
		encoder := json.NewEncoder(&value)
		encoder.SetEscapeHTML(false)
		if slices.Contains(keys, field.Key) && encoder.Encode(field.Value) == nil {
			// Some CLIs end the front matter at three dashes in the middle of a line.
			out.WriteString(field.Key + ": " + strings.ReplaceAll(value.String(), "---", `\u002d\u002d\u002d`))
		}
	}
	return out.Bytes()
}

// A codexAgent is the harmless part of a subagent's file, which may hold any setting of config.toml.
type codexAgent struct {
	Name         string   `toml:"name,omitempty"`
	Description  string   `toml:"description,omitempty"`
	Instructions string   `toml:"developer_instructions,omitempty"`
	Nicknames    []string `toml:"nickname_candidates,omitempty"`
	Model        string   `toml:"model,omitempty"`
	Effort       string   `toml:"model_reasoning_effort,omitempty"`
	Verbosity    string   `toml:"model_verbosity,omitempty"`
}

func disarmCodexAgent(data []byte) []byte {
	var subagent codexAgent
	text, err := safetext.Decode(data)
	if err != nil || bounded.UnmarshalTOML([]byte(text), &subagent) != nil {
		return nil
	}
	data, _ = toml.Marshal(subagent) // strings always encode
	return data
}
