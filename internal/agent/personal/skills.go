package personal

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/proc"
)

const (
	skillFile = "SKILL.md"
	// ownSkill is what `landrail plugin install` adds. An agent inside a run cannot start another run.
	ownSkill = "landrail"
)

var declaredName = lazyregexp.New(`(?m)^name:[ \t]*["']?([^"'\r\n]*?)["']?[ \t]*\r?$`)

// A skill is one whose definition has been copied.
type skill struct {
	dir, place string
	// within are the real folders into which its links may lead.
	within []string
}

// copySkills copies every definition before any other file, so that one large skill cannot crowd out the rest.
func (c *copier) copySkills() {
	var skills []skill
	for _, root := range slices.Concat(c.layout.skills, c.pluginFolders("skills")) {
		c.walk(root, func(dir, name string, folder bool) bool {
			// A hidden folder, such as Codex's .system, is the CLI's own.
			if !folder || strings.HasPrefix(filepath.Base(name), ".") || filepath.Base(name) == "node_modules" {
				return false
			}
			definition := filepath.Join(dir, skillFile)
			if _, err := os.Lstat(definition); err != nil {
				return c.layout.nestedSkills
			}
			found := skill{
				dir: dir, place: path.Join(c.places.Skills, name),
				within: []string{proc.Resolved(root), proc.Resolved(dir), filepath.Dir(proc.Resolved(definition))},
			}
			if c.copySkillDefinition(found) {
				skills = append(skills, found)
			}
			return false
		})
	}
	c.Skills = len(skills)
	if c.CLI == "claude" { // whose commands are skills of one file
		commands := append([]string{filepath.Join(c.layout.dir, "commands")}, c.pluginFolders("commands")...)
		c.Skills += c.copyDefinitions(commands, ".md", "commands")
	}
	for _, found := range skills {
		c.copyResources(found)
	}
}

func (c *copier) copySkillDefinition(s skill) (copied bool) {
	definition := filepath.Join(s.dir, skillFile)
	text, err := c.readProse(definition)
	names := []string{filepath.Base(s.dir)}
	if match := declaredName().FindStringSubmatch(text); match != nil {
		names = append(names, match[1])
	}
	disabled := func(entry string) bool {
		return slices.Contains(names, entry) || filepath.IsAbs(entry) &&
			slices.Contains([]string{proc.Resolved(s.dir), proc.Resolved(definition)}, proc.Resolved(entry))
	}
	switch {
	case slices.ContainsFunc(c.settings.disabledSkills, disabled):
		return false
	case slices.Contains(names, ownSkill):
		c.leaveOut(s.dir, errOwnSkill)
		return false
	case err != nil:
		c.leaveOut(definition, err)
		return false
	}
	return c.addDefinition(definition, path.Join(s.place, skillFile), text)
}

// addDefinition adds a skill's or a subagent's main file, without what would make the CLI start a program.
func (c *copier) addDefinition(source, place, text string) (added bool) {
	if c.taken[place] {
		return false
	}
	if c.size+len(text) > maxTotal {
		c.leaveOut(source, errFull)
		return false
	}
	data := adapter.Disarm(place, []byte(text))
	if data == nil {
		c.leaveOut(source, errUnusable)
		return false
	}
	c.taken[place] = true
	if len(grantsPower().FindAll(data, -1)) < len(grantsPower().FindAllString(text, -1)) {
		c.leaveOut(source, errPowers)
	}
	c.add(agent.HomeFile{Path: place, Data: data})
	return true
}

// grantsPower matches the keys whose loss the person is told of.
var grantsPower = lazyregexp.New(`(?m)^\W*(?:hooks|mcpServers|mcp_servers|permission)`)

// copyResources copies the rest of a skill's folder.
func (c *copier) copyResources(s skill) {
	c.walk(s.dir, func(source, name string, folder bool) bool {
		base, target := filepath.Base(name), proc.Resolved(source)
		var err error
		switch {
		case name == skillFile || slices.Contains([]string{".git", "__pycache__", ".DS_Store"}, base):
			return false
		case !slices.ContainsFunc(s.within, func(dir string) bool { return proc.Within(dir, target) }):
			err = errOutside
		case folder && slices.Contains([]string{"node_modules", ".venv", "venv"}, base):
			err = errPackages
		case exclude.New(nil).Excludes(name, folder):
			err = errSecret
		case !folder:
			err = c.copyResource(source, path.Join(s.place, name))
		}
		if err != nil {
			c.leaveOut(source, err)
		}
		return err == nil
	})
}

func (c *copier) copyResource(source, place string) error {
	if c.size > maxTotal {
		return errFull
	}
	if isProse(source) {
		text, err := c.readProse(source)
		if err == nil && strings.EqualFold(filepath.Base(source), skillFile) { // which some CLIs load at any depth
			c.addDefinition(source, place, text)
		} else if err == nil {
			c.add(agent.HomeFile{Path: place, Data: []byte(text)})
		}
		return err
	}
	if err := c.checkPlace(source); err != nil {
		return err
	}
	data, executable, err := readFile(source)
	switch {
	case err != nil:
		return err
	case c.looksSecret(source, bytes.TrimPrefix(data, byteOrderMark)):
		return errSecret
	}
	if data = adapter.Disarm(place, data); data == nil {
		return errUnusable
	}
	c.add(agent.HomeFile{Path: place, Data: data, Executable: executable})
	return nil
}

func (c *copier) copySubagents() {
	roots := slices.Concat(c.layout.subagents, c.pluginFolders("agents"))
	c.Subagents = c.copyDefinitions(roots, c.layout.subagentExt, c.places.Subagents)
}

// copyDefinitions copies to place each file below roots that has the extension.
func (c *copier) copyDefinitions(roots []string, extension, place string) (count int) {
	for _, root := range roots {
		c.walk(root, func(source, name string, folder bool) bool {
			if folder || filepath.Ext(name) != extension {
				return !strings.HasPrefix(filepath.Base(name), ".")
			}
			if text, err := c.readProse(source); err != nil {
				c.leaveOut(source, err)
			} else if c.addDefinition(source, path.Join(place, name), text) {
				count++
			}
			return false
		})
	}
	return count
}
