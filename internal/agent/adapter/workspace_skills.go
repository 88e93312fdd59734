package adapter

// A SkillSearch says where in the workspace a CLI looks for skills whenever it loads any.
type SkillSearch struct {
	Folders []string
	// ByPath means that the adapter switches off each of a Request's WorkspaceSkills.
	// Otherwise only hiding a folder keeps its skills out.
	ByPath bool
}

// SkillSearchOf returns the search that the request causes, which is empty for a CLI that can be told to make none.
func SkillSearchOf(r Request) SkillSearch {
	switch name := r.Profile.Adapter; {
	case !r.brings(PlacesOf(name).Skills):
		return SkillSearch{}
	case name == "codex":
		return SkillSearch{Folders: []string{".agents/skills", ".codex/skills"}, ByPath: true}
	case name == "gemini": // all of .gemini is hidden anyway
		return SkillSearch{Folders: []string{".agents/skills"}}
	default:
		return SkillSearch{}
	}
}

// workspaceSkillsOff has Codex pass over the workspace's skills, since its home has the base's.
func workspaceSkillsOff(r Request) (skills []codexSkill) {
	for _, file := range r.WorkspaceSkills {
		skills = append(skills, codexSkill{Path: file})
	}
	return skills
}
