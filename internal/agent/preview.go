package agent

import (
	"github.com/landrail/landrail/internal/agent/adapter"
)

// CommandLine is how a call in dir would start p's CLI. It starts and writes nothing.
func (p Profile) CommandLine(role Role, effort Effort, dir string) ([]string, error) {
	cli, err := p.adapter()
	if err != nil {
		return nil, err
	}
	request := adapter.Request{
		Profile: p.Agent,
		Edits:   role == Implementer,
		Effort:  string(effort),
		Prompt:  "PROMPT",
		Dir:     dir,
		Home:    homeInside,
	}
	request.Profile.Model = p.ModelFor(effort)
	launch, err := cli.Prepare(request)
	return launch.Args, err
}

// TakesTools reports whether p's program is told of a Call's Tools.
func (p Profile) TakesTools() bool {
	return adapter.CapabilitiesOf(p.Adapter).Bridge == adapter.Supported
}

// SeesImages reports whether p's program is given a Call's Images.
func (p Profile) SeesImages() bool {
	return adapter.CapabilitiesOf(p.Adapter).Images == adapter.Supported
}

// IsCommand reports whether p is a program of the user's own, which may not know every role.
func (p Profile) IsCommand() bool { return p.Adapter == "command" }
