package step

import (
	"context"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/run"
)

// callAgent makes a call, and keeps a race's rivals together under its dollar
// ceiling. It also returns how long it waited for a rival, which is not working time.
func (p *Performer) callAgent(
	ctx context.Context,
	state run.State,
	call runner.Call,
) (_ agent.Outcome, waited time.Duration, _ error) {
	race := state.Terms.Race
	if len(race) == 0 {
		outcome, err := p.deps.Agents.Call(ctx, call)
		return outcome, 0, err
	}
	unspent := agent.Outcome{Usage: agent.Usage{CostUSD: new(0.0)}}
	payer, err := p.deps.Agents.Ready(call.Profile)
	if err != nil {
		return unspent, 0, err
	}
	dir := filepath.Join(filepath.Dir(p.deps.Logs), race[0])
	if payer.Metered() && runner.Priced(call.Profile, payer) {
		// A CLI that keeps the ceiling itself gives no cost until it ends, so nothing may be billed beside it.
		how, start := unix.LOCK_EX, time.Now()
		if call.Profile.BrokerPrices(payer) {
			how = unix.LOCK_SH
		}
		lock, err := lockFile(ctx, filepath.Join(dir, "turn.lock"), how, func() {
			call.Activity(
				"waiting for a rival's call; with `prices` in their profiles, agents share the dollar " +
					"ceiling side by side",
			)
		})
		waited = awake.Since(start)
		if err != nil {
			return unspent, waited, err
		}
		defer lock.Close()
	}
	ledger, err := openLedger(ctx, dir, state.Run, func() (run.Rivals, error) { return p.rivals(ctx, race) })
	if err != nil {
		return unspent, waited, err
	}
	outcome := unspent
	if left := ledger.joined.left(); left > 0 {
		call.Ceiling, call.Pool = min(call.Ceiling, left), ledger
		outcome, err = p.deps.Agents.Call(ctx, call)
	} else {
		outcome.Failure = &agent.Failure{Class: agent.Budget, Message: "the race's dollar ceiling is reached"}
	}
	var cost float64
	if outcome.Usage.CostUSD != nil {
		cost = *outcome.Usage.CostUSD
	}
	if err := ledger.close(cost); err != nil { // the answer is paid for, and the journal gets its cost
		outcome.Warnings = append(outcome.Warnings, "the race's ledger could not be written: "+err.Error())
	}
	return outcome, waited, err
}

func (p *Performer) rivals(ctx context.Context, race []string) (rivals run.Rivals, err error) {
	for _, id := range race {
		rival, err := p.deps.LoadRun(ctx, id)
		if err != nil {
			return nil, err
		}
		rivals = append(rivals, rival)
	}
	return rivals, nil
}
