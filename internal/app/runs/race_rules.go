package runs

import (
	"context"
	"io"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// holdRace keeps other processes from a matter of the run's race, if it is in one.
func (svc *Service) holdRace(ctx context.Context, s run.State, matter engine.RaceMatter) (io.Closer, error) {
	if len(s.Terms.Race) == 0 {
		return io.NopCloser(nil), nil
	}
	return svc.Engine().HoldRace(ctx, s.Terms.Race, matter)
}

// budget is the run's under new limits. For a rival, calls and dollars are the whole race's.
func (h *Held) budget(ctx context.Context, limits Limits) (config.Budget, error) {
	state := h.State()
	budget, err := limits.over(state.Terms.Budget)
	if err != nil || len(state.Terms.Race) == 0 {
		return budget, err
	}
	rivals, err := h.svc.History.Rivals(ctx, state)
	if err != nil {
		return budget, err
	}
	share, err := rivals.Reshare(state, limits.MaxCalls, limits.MaxCostUSD)
	budget.MaxCalls, budget.MaxCostUSD = share.MaxCalls, share.MaxCostUSD
	return budget, err
}

// lockRace waits until no rival of the run is being accepted or restored.
func (svc *Service) lockRace(ctx context.Context, id string) (run string, turn io.Closer, err error) {
	state, err := svc.History.Load(ctx, id)
	if err != nil {
		return "", nil, err
	}
	turn, err = svc.holdRace(ctx, state, engine.RaceWinner)
	return state.Run, turn, err
}

// win records an acceptance once every rival is rejected, and says what became
// of them. No rival is touched for an acceptance that would be refused.
func (h *Held) win(ctx context.Context, acceptance run.Accepted) (notices []string, err error) {
	state := h.State()
	if err := run.Admit(state, acceptance); err != nil {
		return nil, err
	}
	rivals, err := h.svc.History.Rivals(ctx, state)
	if err != nil {
		return nil, err
	}
	stop := func(id string) (*report.Report, error) { return h.svc.Stop(ctx, id) }
	reject := func(id string) (*report.Report, error) {
		report, err := h.svc.reject(
			ctx,
			id,
			run.Rejected{Note: "its rival, run " + state.Run + ", was chosen", LostTo: state.Run},
		)
		if err == nil && !report.Refused {
			notices = append(
				notices,
				"its rival #"+id+" is rejected; `landrail diff "+id+"` still shows what it changed",
			)
		}
		return report, err
	}
	// All are stopped before any is rejected, so that one which will not stop costs no other its chance.
	for _, end := range []func(string) (*report.Report, error){stop, reject} {
		for _, rival := range rivals.Contenders() {
			if rival.Run == state.Run || rival.Status == run.StatusLanded { // the person has restored a loser since
				continue
			}
			report, err := end(rival.Run)
			if err != nil {
				return notices, err
			}
			if report.Refused {
				return notices, fault.New(report.Code,
					"its rival, run %s, must end first: %s", rival.Run, report.Message).
					Then("%s", report.Next)
			}
		}
	}
	return notices, h.Record(ctx, acceptance)
}
