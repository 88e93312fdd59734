package adapter

import (
	"path"
	"slices"
)

// bringsSkills and bringsSubagents need no adapter's name, since a request has files only in its own CLI's places.
func (r Request) bringsSkills() bool {
	return r.brings("skills") || r.brings("commands") || r.brings(places["gemini"].Skills)
}

func (r Request) bringsSubagents() bool {
	return r.brings("agents") || r.brings(places["gemini"].Subagents)
}

// codexSkillsFor lists the skills that the request brings, and keeps the prompt from calling up any other.
func codexSkillsFor(r Request) codexSkills {
	brought := map[string]bool{}
	for _, file := range r.HomeFiles {
		if path.Base(file.Path) != "SKILL.md" {
			continue
		}
		brought[path.Base(path.Dir(file.Path))] = true
	}
	disabled := slices.DeleteFunc(mentionedSkills(r.Prompt), func(s codexSkill) bool { return brought[s.Name] })
	return codexSkills{Listed: r.bringsSkills(), Disabled: append(disabled, workspaceSkillsOff(r)...)}
}

// geminiSwitches is the part of settings.json that turns on what the request brings. It ends with a comma.
func geminiSwitches(r Request) string {
	return `"skills": {"enabled": ` + string(encoded(r.bringsSkills())) + "},\n" +
		`"experimental": {"enableAgents": ` + string(encoded(r.bringsSubagents())) + "},\n"
}

// piBrought names what the request brings, since pi's own search would also find the workspace's files.
func piBrought(r Request) (flags []string) {
	if r.brings(places["pi"].Instructions) {
		flags = append(flags, "--append-system-prompt", path.Join(r.Home, places["pi"].Instructions))
	}
	if r.bringsSkills() {
		flags = append(flags, "--skill", path.Join(r.Home, places["pi"].Skills))
	}
	return flags
}
