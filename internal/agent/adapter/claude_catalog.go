package adapter

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/frontmatter"
	"github.com/landrail/landrail/internal/base/safetext"
)

// claudeCatalogFile is a rule in Claude Code's home, which it loads at the start.
const claudeCatalogFile = "rules/landrail-catalog.md"

// maxDescription is how many characters of a skill's description the catalog holds.
const maxDescription = 1536

// addClaudeCatalog lists the request's skills, and quotes its rules for some paths. Claude Code
// would send both as attachments, which are off because they also act on the prompt's words.
func addClaudeCatalog(r Request, files map[string][]byte) {
	var skills, rules string
	for _, file := range r.HomeFiles {
		name, isSkill := claudeSkillName(file.Path)
		if !isSkill && !strings.HasPrefix(file.Path, "rules/") {
			continue
		}
		text, _ := safetext.Decode(file.Data) // what is no text has no description
		header, body, _ := frontmatter.Split(text)
		fields := frontmatter.Fields(header)
		switch {
		case !isSkill && fieldText(fields, "paths") != "":
			rules += fmt.Sprintf("\n# A rule for files that match `%s`\n\n%s\n", fieldText(fields, "paths"), body)
		case isSkill && fieldText(fields, "disable-model-invocation") != "true":
			skills += fmt.Sprintf("- %s: `%s`\n", safetext.Line(name), describeSkill(fields, body))
		}
	}
	if skills != "" && slices.Contains(claude{}.toolbox().allowed(r), "Skill") {
		rules = "# Skills\n\nWhen one of these fits the task, load it with the Skill tool.\n\n" + skills + rules
	}
	if rules != "" {
		files[claudeCatalogFile] = []byte(rules)
	}
}

// claudeSkillName is what the Skill tool calls the skill or command at a path in the home.
func claudeSkillName(file string) (name string, ok bool) {
	if dir := path.Dir(file); path.Base(file) == "SKILL.md" && path.Dir(dir) == "skills" {
		return path.Base(dir), true
	}
	command, ok := strings.CutPrefix(file, "commands/")
	return strings.ReplaceAll(strings.TrimSuffix(command, ".md"), "/", ":"), ok && path.Ext(file) == ".md"
}

// describeSkill returns one line for a code span, in which no @word is an import.
func describeSkill(fields []frontmatter.Field, body string) string {
	text := fieldText(fields, "description")
	if text == "" {
		text, _, _ = strings.Cut(strings.TrimSpace(body), "\n")
	}
	text += " " + fieldText(fields, "when_to_use")
	return fmt.Sprintf("%.*s", maxDescription, strings.Join(strings.Fields(strings.ReplaceAll(text, "`", "'")), " "))
}

func fieldText(fields []frontmatter.Field, key string) string {
	for _, field := range fields {
		if field.Key == key && field.Value != nil {
			return fmt.Sprint(field.Value)
		}
	}
	return ""
}
