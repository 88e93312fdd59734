package config

import (
	"strings"
	"testing"
)

func TestArgumentsThatChooseAServerOrAModel(t *testing.T) {
	for line, want := range map[string]bool{
		"codex -p local exec": true, "codex --profile=local": true, "codex -c profile=local": true, "codex --oss": true,
		"claude --settings gateway.json": true, "claude -p": false, "codex -c model=o3 exec": false,
	} {
		if words := strings.Fields(line); mayChooseServer(words[0], words[1:]) != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
	for line, want := range map[string]string{
		`codex -c model="o3"`: "o3", "codex -m big -c model=o3": "big", "codex -c model_reasoning_effort=low": "",
	} {
		if got := modelArgument(strings.Fields(line)); got != want {
			t.Errorf("%s: got the model %q, want %q", line, got, want)
		}
	}
}
