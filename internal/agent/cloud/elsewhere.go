package cloud

import "cmp"

// unsupportedSwitches each send Claude Code to a service that landrail cannot pay through.
var unsupportedSwitches = []string{
	"CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_ANTHROPIC_AWS", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
}

// UnsupportedService names the variable, if one is on, that sends the CLI to a service which landrail lacks.
func (s Setup) UnsupportedService() string {
	for _, name := range unsupportedSwitches {
		if s.cli == "claude" && s.on(name) {
			return name
		}
	}
	return ""
}

// Variable returns the value that the CLI would see, from the environment or from its own settings.
func (s Setup) Variable(name string) string { return s.get(name) }

// Address returns the address that the CLI would use in place of its vendor's, if any. variable is the one that it reads.
func (s Setup) Address(variable string) string {
	if s.cli == "codex" {
		return cmp.Or(s.codexConfig().OpenAIBaseURL, s.get(variable))
	}
	return s.get(variable)
}
