// Package personal reads the user's own set-up for an agent CLI: instructions,
// skills, subagents and the choice of model. It only reads, and it never hands
// on a login, a history or a file that looks secret.
package personal

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/base/safetext"
)

// maxLeftOut bounds the list that a run stores.
const maxLeftOut = 20

// A Source is one user's set-up for one CLI.
type Source struct {
	Host proc.Env
	// CLI is the name of the CLI's adapter. One that this package does not know has no set-up.
	CLI string
	// Secrets are the values that no copy may hold.
	Secrets *redact.Redactor
	// Private is a folder from which nothing is copied, whatever links to it.
	Private string
}

// Parts chooses what to copy.
type Parts struct{ Instructions, Skills, Subagents bool }

// A Copy is the files for a call's home, and an account of them.
type Copy struct {
	Files []agent.HomeFile
	agent.Inherited
}

// Load copies the parts. Whatever cannot be copied is named in LeftOut, since
// the CLI alone would also go on without a file that it cannot read.
func (s Source) Load(parts Parts) Copy {
	layout, known := layoutOf(s.Host, s.CLI)
	if !known || parts == (Parts{}) {
		return Copy{}
	}
	c := &copier{Source: s, layout: layout, places: adapter.PlacesOf(s.CLI), taken: map[string]bool{}}
	c.settings = c.readSettings()
	if parts.Instructions {
		c.copyInstructions()
	}
	if parts.Subagents {
		c.copySubagents()
	}
	if parts.Skills {
		c.copySkills()
	}
	if c.settings.hooks {
		c.LeftOut = append(c.LeftOut, "hooks")
	}
	if more := len(c.LeftOut) - maxLeftOut; more > 1 {
		c.LeftOut = append(c.LeftOut[:maxLeftOut], fmt.Sprintf("%d other files", more))
	}
	return c.Copy
}

// A copier gathers one Copy.
type copier struct {
	Source
	Copy
	layout       layout
	places       adapter.Places
	settings     settings
	taken        map[string]bool // paths in the call's home
	folders      []string        // see cliFolders
	size         int             // of the files so far
	visited      int             // entries of folders
	importedSize int
}

func (c *copier) add(file agent.HomeFile) {
	c.Files = append(c.Files, file)
	c.size += len(file.Data)
}

// leaveOut records why the file at path is missing from the copy.
func (c *copier) leaveOut(path string, why error) {
	if rest, ok := strings.CutPrefix(path, c.layout.dir+"/"); ok {
		path = rest
	} else if rest, ok := strings.CutPrefix(path, filepath.Clean(c.Host.Get("HOME"))+"/"); ok {
		path = "~/" + rest
	}
	note := safetext.Line(c.Secrets.String(fmt.Sprintf("%s (%v)", path, why)))
	if !slices.Contains(c.LeftOut, note) {
		c.LeftOut = append(c.LeftOut, note)
	}
}

// A layout is where one CLI keeps a user's set-up. Its paths are absolute.
type layout struct {
	dir string
	// settings are read in order, and the later file wins.
	settings []string
	// instructions are alternatives, of which the CLI reads the first that has any text.
	instructions []string
	rules        string
	// skills and subagents are folders. The first wins where two hold the same name.
	skills, subagents []string
	// nestedSkills means that the CLI looks for skills in folders of folders.
	nestedSkills bool
	subagentExt  string
}

// clis are those whose set-up is known.
var clis = []string{"claude", "codex", "gemini", "opencode", "pi"}

func layoutOf(host proc.Env, cli string) (l layout, known bool) {
	home := host.Get("HOME")
	folder := func(variable, usual string) string { return expandHome(cmp.Or(host.Get(variable), usual), home) }
	in := func(names ...string) (paths []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(l.dir, name))
		}
		return paths
	}
	shared := filepath.Join(home, ".agents", "skills")
	l.subagentExt = ".md"
	switch cli {
	case "claude":
		l.dir = folder("CLAUDE_CONFIG_DIR", "~/.claude")
		l.settings, l.instructions, l.rules = in("settings.json"), in("CLAUDE.md"), filepath.Join(l.dir, "rules")
		l.skills, l.subagents = in("skills"), in("agents")
	case "codex":
		l.dir = folder("CODEX_HOME", "~/.codex")
		l.settings, l.instructions = in("config.toml"), in("AGENTS.override.md", "AGENTS.md")
		l.skills, l.nestedSkills = append(in("skills"), shared), true
		l.subagents, l.subagentExt = in("agents"), ".toml"
	case "gemini":
		above := folder("GEMINI_CLI_HOME", home)
		l.dir = filepath.Join(above, ".gemini")
		l.settings, l.instructions = in("settings.json"), in("GEMINI.md")
		l.skills, l.subagents = append(
			[]string{filepath.Join(above, ".agents", "skills")},
			in("skills")...), in(
			"agents",
		)
	case "opencode":
		l.dir = folder("OPENCODE_CONFIG_DIR", filepath.Join(folder("XDG_CONFIG_HOME", "~/.config"), "opencode"))
		l.settings, l.instructions = in("config.json", "opencode.json", "opencode.jsonc"), in("AGENTS.md")
		l.skills, l.nestedSkills = append(in("skills", "skill"), shared), true
		l.subagents = in("agents", "agent")
	case "pi":
		l.dir = folder("PI_CODING_AGENT_DIR", "~/.pi/agent")
		l.settings, l.instructions = in("settings.json"), in("AGENTS.md", "CLAUDE.md")
		l.skills, l.nestedSkills = append(in("skills"), shared), true
	}
	// A relative folder would be the repository's.
	return l, filepath.IsAbs(l.dir) && filepath.IsAbs(home)
}

func expandHome(path, home string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(home, rest)
	}
	return filepath.Clean(path)
}

// UsualSkills is where, below HOME, the CLI's skills usually are. Their texts name their own scripts by that path.
func UsualSkills(cli string) string {
	l, _ := layoutOf(proc.Env{"HOME=/"}, cli)
	return filepath.Join(strings.TrimPrefix(l.dir, "/"), "skills")
}
