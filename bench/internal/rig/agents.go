package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// reviewer passes everything, so that only the checks can catch a breakage.
const reviewer = `#!/bin/sh
cat >/dev/null
[ "$LANDRAIL_ROLE" = probe ] && exec echo ready
echo '{"verdict": "pass", "summary": "fine", "findings": []}'
`

// settings names the two agents and nothing else.
const settings = `agents:
  implementer: {adapter: command, vendor: one, command: [%q, %q]}
  reviewer: {adapter: command, vendor: two, command: [%q]}
roles: {implementer: [implementer], reviewer: [reviewer]}
`

// ConfigureAgents gives the state folder two vetted agents: the script implementer, which gets the argument,
// and a reviewer that passes everything. It replaces any earlier agents.
func (r Rig) ConfigureAgents(ctx context.Context, implementer, argument string) error {
	state, agents := filepath.Join(r.Scratch, "state"), filepath.Join(r.Scratch, "agents")
	writes, reviews := filepath.Join(agents, "implementer"), filepath.Join(agents, "reviewer")
	err := errors.Join(
		os.MkdirAll(state, 0o700),
		os.MkdirAll(agents, 0o700),
		os.WriteFile(writes, []byte(implementer), 0o700),
		os.WriteFile(reviews, []byte(reviewer), 0o700),
		os.WriteFile(filepath.Join(state, "config.yaml"), fmt.Appendf(nil, settings, writes, argument, reviews), 0o600),
	)
	if err != nil {
		return err
	}
	for _, name := range []string{"implementer", "reviewer"} {
		var vetted struct {
			OK      bool   `json:"ok"`
			Message string `json:"message"`
		}
		if err := r.Landrail(ctx, &vetted, "agents", "vet", name, "--yes"); err != nil {
			return err
		}
		if !vetted.OK {
			return fmt.Errorf("vetting the %s: %s", name, vetted.Message)
		}
	}
	return nil
}
