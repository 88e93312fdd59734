package adapter

import (
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/frontmatter"
)

var disarmSamples = []struct{ name, text, want string }{
	{
		"skills/a/SKILL.md",
		"\ufeff---\r\nname: a\r\nhooks:\r\n  Stop: []\r\nallowed-tools: Bash\r\n---\r\nIt is !`date`, not `a!`.\r\n```!\r\nls\r\n```\r\n",
		"---\nname: \"a\"\n---\nIt is [not run for you] `date`, not `a!`.\n```sh \nls\n```\n",
	},
	{
		"agents/deep/a.md", "---\ndescription: Use when: <x> --- y\ntools: [Read]\nmcpServers:\n- x\npermissionMode: plan\n---\nBody",
		"---\ndescription: \"Use when: <x> \\u002d\\u002d\\u002d y\"\ntools: [\"Read\"]\n---\nBody",
	},
	{".gemini/agents/a.md", "---\n{name: a, \"mcp_servers\": {x: {}}}\n---\n", "---\nname: \"a\"\n---\n"},
	{".gemini/agents/a.md", "---\nname: a\nkind: remote\nagent_card_url: http://127.0.0.1:9\n---\n", ""},
	{"commands/a.md", "---\nhooks: {} ---\nBody", "---\n---\nhooks: {} ---\nBody"},
	{"agents/a.toml", "name = 'a'\nmodel_provider = 'x'\n[mcp_servers.x]\ncommand = 'x'\n", "name = 'a'\n"},
	{"skills/a/agents/openai.yaml", "policy: {a: false}\ndependencies: {tools: []}\n", "policy: {\"a\":false}\n"},
	{"skills/a/.claude-plugin/plugin.json", "{}", ""},
	{"skills/a/agents/notes.md", "---\nhooks: kept\n---\n!`kept`", "---\nhooks: kept\n---\n!`kept`"},
}

func TestDisarmKeepsOnlyWhatIsHarmless(t *testing.T) {
	for _, sample := range disarmSamples {
		got := Disarm(sample.name, []byte(sample.text))
		if string(got) != sample.want || (got == nil) != (sample.want == "") {
			t.Errorf("%s: got %q, want %q", sample.name, got, sample.want)
		}
	}
}

func FuzzDisarm(f *testing.F) {
	for _, sample := range disarmSamples {
		f.Add(sample.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		header, _, _ := frontmatter.Split(string(Disarm("agents/a.md", []byte(text))))
		for line := range strings.Lines(header) {
			if key, _, _ := strings.Cut(line, ":"); !slices.Contains(harmlessKeys, key) || strings.Contains(line, "---") {
				t.Errorf("the front matter holds %q", line)
			}
		}
	})
}
