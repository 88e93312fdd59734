package runner_test

import (
	"path"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/testenv/modelstub"
)

// mentions is a prompt with everything that some CLI takes for a request to itself.
const mentions = "THE-TASK\n@@ -0,0 +1,2 @@\n+@pytest.fixture\n+@property\n" +
	`See @notes.md, @"notes.md", @docs/ and @notes.md#L1, x@example.com, \@notes.md, @agent-general-purpose, @general.` +
	"\nUse $audit, $legacy and [$audit](.agents/skills/audit/SKILL.md). ultrathink, ultracode, +500k.\n" +
	"/audit\n/skill:audit\n!touch hijacked\n!`touch hijacked` !{touch hijacked} @{notes.md} {{args}} $ARGUMENTS $1 $&\n" +
	"\"double\" 'single' back\\slash\\n <b>&amp;</b> {file:notes.md} {env:HOME}\r\n\ttab  \n\n\n\u00a0\u2028e\u0301 ﬁ 🙂 end"

// plantMentioned writes the files that a CLI would attach for mentions.
func (r *rig) plantMentioned() {
	r.write("notes.md", "PLANTED\n")
	r.write("docs/property_notes.md", "PLANTED\n")
	for _, dir := range []string{".agents/skills/audit", ".agents/skills/linked", ".claude/skills/audit", ".codex/skills/legacy"} {
		r.write(dir+"/SKILL.md", "---\nname: "+path.Base(dir)+"\ndescription: d\n---\nPLANTED\n")
	}
}

// receivedWhole requires that the model's requests hold prompt only
// as a text of its own, and that no request holds a planted file.
func receivedWhole(t *testing.T, model *modelstub.Server, prompt string) {
	t.Helper()
	checked := 0
	for _, request := range model.Requests() {
		for _, text := range texts(gjson.ParseBytes(request.Body)) {
			if strings.Contains(text, "PLANTED") || strings.Contains(text, `keyword "ultra`) {
				t.Fatalf("the CLI added to the prompt: %.600q", text)
			}
			if !strings.Contains(text, "THE-TASK") {
				continue
			}
			if checked++; text != prompt {
				t.Fatalf("the model received\n%.900q, not\n%.900q", text, prompt)
			}
		}
	}
	if checked == 0 {
		t.Error("the model did not receive the prompt")
	}
}

// texts lists every string in a JSON value.
func texts(value gjson.Result) (found []string) {
	if value.Type != gjson.JSON {
		return []string{value.Str}
	}
	for _, member := range value.ForEach {
		found = append(found, texts(member)...)
	}
	return found
}
