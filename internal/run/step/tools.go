package step

import (
	"github.com/landrail/landrail/internal/agent/tools"
	"github.com/landrail/landrail/internal/run"
)

// tools lists what the pending call's agent is offered through the bridge.
func (p *Performer) tools(state run.State) []tools.Tool {
	tools := p.mailTools(state)
	return tools
}
