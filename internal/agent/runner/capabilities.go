package runner

import (
	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
)

// CommandLine is how a call in dir would start p's CLI. It starts and writes nothing.
func CommandLine(p agent.Profile, role agent.Role, effort agent.Effort, dir string) ([]string, error) {
	cli, err := adapterFor(p)
	if err != nil {
		return nil, err
	}
	request := adapter.Request{
		Profile: p.Agent,
		Edits:   role == agent.Implementer,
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
func TakesTools(p agent.Profile) bool {
	return adapter.CapabilitiesOf(p.Adapter).Bridge == adapter.Supported
}

// SeesImages reports whether p's program is given a Call's Images.
func SeesImages(p agent.Profile) bool {
	return adapter.CapabilitiesOf(p.Adapter).Images == adapter.Supported
}
