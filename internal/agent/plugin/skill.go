package plugin

import (
	_ "embed"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

var (
	//go:embed skills/tools.md
	toolSkill string
	//go:embed skills/shell.md
	shellSkill string
)

const skillHeader = `---
name: landrail
description: Hands a coding task or a question to landrail, which runs other agents in a sandbox and costs money. Use only when the user asks for landrail by name.
disable-model-invocation: true
`

// skill returns the files of the host's skill, by their paths in its folder.
func (h host) skill(server Server) map[string]string {
	header := skillHeader
	body := toolSkill
	files := map[string]string{}
	switch h.name {
	case "claude": // these hold only while the skill is in use
		header += "allowed-tools: mcp__landrail__" + strings.Join(preapproved, ", mcp__landrail__") + "\n"
	case "codex":
		files["agents/openai.yaml"] = "policy:\n  allow_implicit_invocation: false\n"
	case "grok":
		header += "# " + h.caveat + "\n"
		var words []string
		for _, variable := range slices.Sorted(maps.Keys(server.Folders)) {
			words = append(words, variable+"="+shellescape.Quote(server.Folders[variable]))
		}
		body = strings.ReplaceAll(
			shellSkill,
			"{landrail}",
			strings.Join(append(words, shellescape.Quote(server.Binary)), " "),
		)
	}
	files["SKILL.md"] = header + "---\n\n" + body
	return files
}
