package prompt

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

func render(t *testing.T, name string, overrides map[string]string, data Data) string {
	t.Helper()
	text, err := Render(name, overrides, data)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestEveryPromptQuotesTheGoal(t *testing.T) {
	for _, name := range []string{Plan, Advise, Ask, Implement, Fix, Review} {
		for _, data := range []Data{{}, everything} {
			data.Goal = "Add a flag."
			if text := render(t, name, nil, data); !strings.Contains(text, "```\nAdd a flag.\n```") {
				t.Errorf("%s does not quote the goal:\n%s", name, text)
			}
		}
	}
}

func TestQuotedTextCannotCloseItsFence(t *testing.T) {
	for text, want := range map[string]string{
		"plain\n\n":     "```\nplain\n```",
		"a\n```\nb":     "````\na\n```\nb\n````",
		"````` and ```": "``````\n````` and ```\n``````",
	} {
		if got := fence(text); got != want {
			t.Errorf("fence(%q) is %q, want %q", text, got, want)
		}
	}
}

func TestAnswersReachTheAgentOnceWhateverTheTemplate(t *testing.T) {
	data := Data{Goal: "goal", Exchanges: []run.Exchange{{Question: "Which?", Answer: "The second one."}}}
	for _, overrides := range []map[string]string{nil, {Implement: "Do {{.Goal}}."}} {
		if text := render(t, Implement, overrides, data); strings.Count(text, "The second one.") != 1 {
			t.Errorf("with the overrides %q the answer is not there exactly once:\n%s", overrides, text)
		}
	}
}

func TestOverridesAreCheckedWhenTheyAreRead(t *testing.T) {
	for _, tc := range []struct{ file, text, refusal string }{
		{"review.md", "Review {{.Goal}}.", ""},
		{"reviw.md", "text", "no prompt has this name"},
		{"review.md", " \n", "the file is empty"},
		{"review.md", "{{.Goal", "unclosed action"},
		{"fix.md", "{{range .Failed}}{{.Outptu}}{{end}}", "Outptu"},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, tc.file), []byte(tc.text), 0o600); err != nil {
			t.Fatal(err)
		}
		overrides, err := Overrides(dir)
		if tc.refusal == "" {
			if err != nil || overrides[tc.file] != tc.text {
				t.Errorf("%q: got %q and %v, want it accepted", tc.text, overrides, err)
			}
		} else if !fault.Is(err, fault.InvalidConfig) || !strings.Contains(err.Error(), tc.refusal) {
			t.Errorf("%q in %s: got %v, want invalid_config with %q", tc.text, tc.file, err, tc.refusal)
		}
	}
}

// Users' templates name these fields, so none may be renamed or removed.
func TestTemplatesKeepTheirFields(t *testing.T) {
	const finding = "ID Severity Path Line Message"
	for path, fields := range map[string]string{
		"": "Goal Notes Instructions Scope Checks Failed Blockers Plan Advice Unusable Named Memories Mail Exchanges " +
			"MayAsk EarlierPlan Revised CutOff Refusal Conflicts Ignored Summary Files Flags Diff DiffFile Noted " +
			"ByPerson Screenshots Unshown",
		"Instructions": "Path Text",
		"Checks":       "Command Dir Result Exit RedOnBase Output Scenarios",
		"Blockers":     finding,
		"Named":        "Name Instructions",
		"Exchanges":    "Agent Question Answer",
		"Files":        "Path Status Added Removed",
		"Flags":        "Code Message",
	} {
		owner := reflect.TypeFor[Data]()
		if field, ok := owner.FieldByName(path); ok {
			owner = field.Type
		}
		if owner.Kind() == reflect.Slice {
			owner = owner.Elem()
		}
		for name := range strings.FieldsSeq(fields) {
			if _, ok := owner.FieldByName(name); !ok {
				t.Errorf("%s has lost the field %s", owner, name)
			}
		}
	}
}
