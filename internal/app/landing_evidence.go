package app

import (
	"context"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/report/attest"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/evidence"
	"github.com/landrail/landrail/internal/store/sign"
)

// runEvidence cannot be an execution's, whose id begins with a letter.
func (a *App) runEvidence(id string) string {
	return filepath.Join(a.paths.State, "evidence", id+".json")
}

func claimOf(state run.State) evidence.Claim {
	return evidence.Claim{Run: state.Run, Commit: state.Landing.Commit, Tree: state.Landing.Tree}
}

// attestLanding signs and stores the evidence of the landing that has begun,
// unless an attempt that was cut short has done so.
func (h *held) attestLanding(ctx context.Context) (line []byte, err error) {
	state := h.State()
	path := h.app.runEvidence(state.Run)
	if line, err := os.ReadFile(path); err == nil {
		if _, err := evidence.Verify(line, claimOf(state), sign.Trust{}); err == nil {
			return line, nil
		}
	}
	record, err := attest.Run(ctx, h.app.engine, state, h.agents.redactor)
	if err != nil {
		return nil, err
	}
	signer, err := h.app.signer(ctx, "")
	if err != nil {
		return nil, err
	}
	envelope, err := evidence.SealRun(signer, record)
	if err != nil {
		return nil, err
	}
	return envelope.Line(), privatefs.WriteFile(path, envelope.Line())
}
