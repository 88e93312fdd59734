package app

import (
	"context"
	"io"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// holdRace keeps other processes from a matter of the run's race, if it is in one.
func (a *App) holdRace(ctx context.Context, s run.State, matter engine.RaceMatter) (io.Closer, error) {
	if len(s.Terms.Race) == 0 {
		return io.NopCloser(nil), nil
	}
	return a.engine.HoldRace(ctx, s.Terms.Race, matter)
}

// raceHasBegun reports whether a rival has left the queue. The others must not then wait for a decision, which would end them.
func (a *App) raceHasBegun(ctx context.Context, s run.State) bool {
	field, _ := a.field(ctx, s) // the run's report says so if they cannot be read
	return slices.ContainsFunc(field, func(rival run.State) bool { return rival.Steps > 0 })
}

// budget is the run's under new limits. For a rival, calls and dollars are the whole race's.
func (h *held) budget(ctx context.Context, limits Limits) (config.Budget, error) {
	state := h.State()
	budget, err := limits.over(state.Terms.Budget)
	if err != nil || len(state.Terms.Race) == 0 {
		return budget, err
	}
	field, err := h.app.field(ctx, state)
	if err != nil {
		return budget, err
	}
	share, err := field.Reshare(state, limits.MaxCalls, limits.MaxCostUSD)
	budget.MaxCalls, budget.MaxCostUSD = share.MaxCalls, share.MaxCostUSD
	return budget, err
}

// lockRace waits until no rival of the run is being accepted or restored.
func (a *App) lockRace(ctx context.Context, id string) (run string, turn io.Closer, err error) {
	state, err := a.load(ctx, id)
	if err != nil {
		return "", nil, err
	}
	turn, err = a.holdRace(ctx, state, engine.RaceWinner)
	return state.Run, turn, err
}

// win records an acceptance once every rival is rejected, and says what became
// of them. No rival is touched for an acceptance that would be refused.
func (h *held) win(ctx context.Context, acceptance run.Accepted) (notices []string, err error) {
	state := h.State()
	if err := run.Admit(state, acceptance); err != nil {
		return nil, err
	}
	field, err := h.app.field(ctx, state)
	if err != nil {
		return nil, err
	}
	stop := func(id string) (*report.Report, error) { return h.app.Stop(ctx, id) }
	reject := func(id string) (*report.Report, error) {
		report, err := h.app.reject(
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
	for _, end := range []func(string) (*report.Report, error){stop, reject} { // so one that will not stop costs no other its chance
		for _, rival := range field.Contenders() {
			if rival.Run == state.Run || rival.Status == run.StatusLanded { // the person has restored a loser since
				continue
			}
			report, err := end(rival.Run)
			if err != nil {
				return notices, err
			}
			if report.Refused {
				return notices, fault.New(report.Code, "its rival, run %s, must end first: %s", rival.Run, report.Message).
					Then("%s", report.Next)
			}
		}
	}
	return notices, h.Record(ctx, acceptance)
}
