package adapter

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
)

// Places says where, below a Request's Home, a CLI loads things from. A place is "" if it loads no such thing.
type Places struct {
	// Instructions is the file with the user's standing instructions.
	Instructions string
	// Skills holds a folder for each skill, and Subagents a file for each subagent.
	Skills, Subagents string
}

var places = map[string]Places{
	"claude":   {Instructions: "CLAUDE.md", Skills: "skills", Subagents: "agents"},
	"codex":    {Instructions: "AGENTS.md", Skills: "skills", Subagents: "agents"},
	"gemini":   {Instructions: ".gemini/GEMINI.md", Skills: ".gemini/skills", Subagents: ".gemini/agents"},
	"opencode": {Instructions: "AGENTS.md", Skills: "skills", Subagents: "agents"},
	"pi":       {Instructions: "AGENTS.md", Skills: "skills"},
}

// PlacesOf returns those of the named adapter.
func PlacesOf(name string) Places { return places[name] }

// brings reports whether one of the request's HomeFiles is at place or below it.
func (r Request) brings(place string) bool {
	return place != "" && slices.ContainsFunc(r.HomeFiles, func(file agent.HomeFile) bool {
		return file.Path == place || strings.HasPrefix(file.Path, place+"/")
	})
}
