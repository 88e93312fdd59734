package engine

import (
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/sessions"
)

// dropSessions removes the agents' sessions once a run has landed or has been rejected.
func dropSessions(runDir string, s run.State) {
	if s.Status == run.StatusLanded || s.Status == run.StatusRejected {
		_ = privatefs.RemoveAll(sessions.Dir(runDir)) // gc removes what stays
	}
}
