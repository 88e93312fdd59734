package adapter

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

func FuzzPromptSurvivesEachAdapter(f *testing.F) {
	for _, prompt := range []string{"a @b at@ a@@", " \ufeff/init\n", "!ls", "\xff$a [$b](/c\"d)", ""} {
		f.Add(prompt)
	}
	f.Fuzz(func(t *testing.T, text string) {
		prompt := Deliverable(gemini{}.Capabilities(), text)
		if Deliverable(gemini{}.Capabilities(), prompt) != prompt || !utf8.ValidString(prompt) || strings.IndexAny(prompt, commandMarks) == 0 {
			t.Errorf("%q became %q", text, prompt)
		}
		shielded := Request{Prompt: prompt}
		restore := Shield(gemini{}, &shielded)
		if strings.Contains(shielded.Prompt, "@") || restore != nil && string(restore([]byte(shielded.Prompt))) != prompt {
			t.Errorf("%q was shielded as %q", prompt, shielded.Prompt)
		}
		launch, err := codex{}.Prepare(Request{Prompt: prompt})
		if err != nil || toml.Unmarshal(launch.Files["config.toml"], new(codexVariables)) != nil {
			t.Errorf("Codex cannot read its settings for %q: %v", prompt, err)
		}
	})
}

func TestClaudeKeepsAKeysCeilingOneRequestAtATime(t *testing.T) {
	for key, want := range map[string]bool{"placeholder": true, "": false} {
		launch, err := claude{}.Prepare(Request{Key: key, Ceiling: 1})
		if err != nil || slices.Contains(launch.Env, "CLAUDE_CODE_MAX_TOOL_USE_CONCURRENCY=1") != want {
			t.Errorf("with the key %q: %q, %v", key, launch.Env, err)
		}
	}
}
