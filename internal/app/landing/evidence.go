package landing

import (
	"context"
	"os"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/report/attest"
	"github.com/landrail/landrail/internal/store/evidence"
	"github.com/landrail/landrail/internal/store/sign"
)

// attestLanding signs and stores the evidence of the landing that has begun,
// unless an attempt that was cut short has done so.
func (h *job) attestLanding(ctx context.Context) (line []byte, err error) {
	state := h.State()
	path := h.svc.RunEvidence(state.Run)
	if line, err := os.ReadFile(path); err == nil {
		if _, err := evidence.Verify(line, history.ClaimOf(state), sign.Trust{}); err == nil {
			return line, nil
		}
	}
	record, err := attest.Run(ctx, h.svc.Engine(), state, h.Agents.Redactor)
	if err != nil {
		return nil, err
	}
	signer, err := h.svc.Signer(ctx, "")
	if err != nil {
		return nil, err
	}
	envelope, err := evidence.SealRun(signer, record)
	if err != nil {
		return nil, err
	}
	return envelope.Line(), privatefs.WriteFile(path, envelope.Line())
}
