package adapter

import (
	"bytes"
	"crypto/rand"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// commandMarks, at the start of a prompt, make some program take it for a command or an option.
const commandMarks = "/!$-"

// Deliverable returns the prompt in the form that the adapter passes on
// unchanged: valid UTF-8 that starts with no command, and for a CLI, which may
// trim it, with no white space around it. A deliverable prompt stays as it is.
func Deliverable(cli Capabilities, prompt string) string {
	prompt = strings.ToValidUTF8(prompt, "\uFFFD")
	trimmed := strings.TrimFunc(prompt, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
	if !cli.keepsSpace {
		prompt = trimmed
	}
	if strings.IndexAny(trimmed, commandMarks) == 0 {
		prompt = "Your task:\n\n" + prompt
	}
	return prompt
}

// Shield keeps the prompt's @ signs from a CLI that has no way to leave them
// alone. It replaces them in r with a random word, and returns the function that
// puts them back in the body of a request to the model. For other CLIs it returns nil.
func Shield(cli Adapter, r *Request) (restore func(body []byte) []byte) {
	if !cli.Capabilities().expandsMentions || !strings.Contains(r.Prompt, "@") {
		return nil
	}
	// The word's first letter is in it once, so no text before it can start a match.
	word := "at" + rand.Text()[:12]
	r.Prompt = strings.ReplaceAll(r.Prompt, "@", word)
	return func(body []byte) []byte { return bytes.ReplaceAll(body, []byte(word), []byte("@")) }
}

// A codexSkill switches off the skill with that name or at that path.
type codexSkill struct {
	Name    string `toml:"name,omitempty"`
	Path    string `toml:"path,omitempty"`
	Enabled bool   `toml:"enabled"`
}

var (
	skillName = lazyregexp.New(`\$([\w:-]+)`)
	skillLink = lazyregexp.New(`\[\$[\w:-]+\]\s*\([\s\pZ\x0b\x85]*(?:skill://)?(/[^)]*)\)`)
)

// mentionedSkills lists what the prompt could name as $skill or [$skill](path).
// Codex attaches such a skill from the workspace, and has no switch for all skills.
func mentionedSkills(prompt string) (skills []codexSkill) {
	found := func(pattern *regexp.Regexp) (values []string) {
		for _, match := range pattern.FindAllStringSubmatch(prompt, -1) {
			values = append(values, strings.TrimSpace(match[1]))
		}
		slices.Sort(values)
		return slices.Compact(values)
	}
	if !strings.Contains(prompt, "$") {
		return nil
	}
	for _, name := range found(skillName()) {
		skills = append(skills, codexSkill{Name: name})
	}
	for _, path := range found(skillLink()) {
		skills = append(skills, codexSkill{Path: path})
	}
	return skills
}
