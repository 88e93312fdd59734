package adapter

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/config"
)

// A toolbox lists the tools that a CLI is given, by its own names for them.
// The tools left out search the web from the vendor's side, wait for a person,
// leave the workspace, or schedule work for after the result.
type toolbox struct {
	always, editing []string
	// web has the tools that fetch a page from inside the sandbox, through its proxy. Gemini CLI's web_fetch is not
	// one: it has Google fetch the page, and its direct mode refuses any name that the sandbox cannot resolve.
	web []string
	// skills and subagents have the tools that use those, which are given only if a request brings some.
	skills, subagents []string
}

// allowed lists the tools for a request: the role's, less those that the profile leaves out.
func (t toolbox) allowed(r Request) []string {
	tools := slices.Clone(t.always)
	if r.Edits {
		tools = append(tools, t.editing...)
	}
	if r.bringsSkills() {
		tools = append(tools, t.skills...)
	}
	if r.bringsSubagents() {
		tools = append(tools, t.subagents...)
	}
	if r.WebFetch {
		tools = append(tools, t.web...)
	}
	return slices.DeleteFunc(tools, func(tool string) bool {
		return r.Profile.Tools != nil && !slices.Contains(r.Profile.Tools, tool)
	})
}

// checkTools refuses a list of tools that cli would not be held to.
func checkTools(cli Adapter, p config.Agent) error {
	if p.Tools == nil {
		return nil
	}
	box := cli.Capabilities().toolbox
	if box == nil {
		return fmt.Errorf("the %s adapter cannot limit its program's tools; remove `tools`", p.Adapter)
	}
	all := slices.Concat(box.always, box.editing, box.web, box.skills, box.subagents)
	for _, tool := range p.Tools {
		if !slices.Contains(all, tool) {
			return fmt.Errorf(
				"`tools`: %s is given no tool %q; choose from %s",
				p.Adapter,
				tool,
				strings.Join(all, ", "),
			)
		}
	}
	// Some CLIs take an empty list for no limit.
	if len(box.allowed(Request{Profile: p})) == 0 {
		return errors.New(
			"`tools` leaves a role that cannot edit with nothing; add one of " + strings.Join(box.always, ", "),
		)
	}
	return nil
}
