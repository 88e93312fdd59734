package stats

import (
	"cmp"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

// A Ledger holds the records by role, agent and model.
type Ledger map[[3]string]*Agent

// Enter counts one run, whose events replay hands to visit in order.
func (l Ledger) Enter(replay func(visit func(time.Time, run.Event, run.State)) error) error {
	count := tally{Ledger: l}
	err := replay(count.visit)
	count.finish()
	return err
}

// Report adds up the ledger. It is given the number of runs, and their repository or "" for all.
func (l Ledger) Report(repository string, runs int) *Report {
	report := &Report{Schema: "landrail.stats/v1", Repository: repository, Runs: runs, Agents: l.Agents()}
	for _, record := range report.Agents {
		report.Total.add(record.CallTotals)
	}
	report.Total.round()
	return report
}

func (l Ledger) record(role agent.Role, name, model string) *Agent {
	key := [3]string{string(role), name, model}
	if l[key] == nil {
		l[key] = (&Agent{Role: role, Agent: name, Model: model})
		if role == agent.Implementer {
			l[key].Work = &Work{}
		}
	}
	return l[key]
}

// Agents lists the records by role, the busiest first.
func (l Ledger) Agents() []Agent {
	records, roles := []Agent{}, agent.Roles()
	for _, record := range l {
		record.round()
		records = append(records, *record)
	}
	slices.SortFunc(records, func(a, b Agent) int {
		return cmp.Or(
			slices.Index(roles, a.Role)-slices.Index(roles, b.Role),
			b.Runs-a.Runs,
			cmp.Compare(a.Agent, b.Agent),
			cmp.Compare(a.Model, b.Model),
		)
	})
	return records
}

// A tally enters one run's events in a ledger.
type tally struct {
	Ledger
	state  run.State // before the event
	call   *run.Step // begun and not ended
	called []*Agent
	// author is the last implementer to finish a call, and first the earliest, until its attempt is judged.
	author, first *Agent
	lostRace      bool
}

func (t *tally) visit(_ time.Time, event run.Event, after run.State) {
	switch e := event.(type) {
	case run.Began:
		t.endCall(run.Called{Interrupted: true})
		if e.Step.Role() != "" {
			t.call = &e.Step
		}
		if after.Fixes > t.state.Fixes && t.author != nil {
			t.author.Fixes++
			t.judge(false)
		}
	case run.Called:
		if e.Seat != nil {
			t.call = new(t.state.Pending.For(*e.Seat))
		}
		t.endCall(e)
		if e.Seat != nil && after.Pending != nil {
			t.call = new(*after.Pending)
			t.call.Seats = after.AwaitedSeats()
		}
	case run.Saved:
		if t.state.Pending.Agent == "" && after.Candidate.Tree != t.state.Candidate.Tree {
			t.first = nil // an attempt that the person edited says nothing about the agent
		}
	case run.Revised:
		t.first = nil
		if t.author != nil {
			t.author.Revisions++
		}
	case run.Rejected:
		t.lostRace = e.LostTo != ""
	case run.Halted:
		if ready := e.Status == run.StatusReady; t.first != nil && (ready || haltedByChange(after)) {
			t.judge(ready)
		}
	}
	t.state = after
}

// endCall enters the open call, if there is one. One that a crash cut off has no cost or model of its own.
func (t *tally) endCall(e run.Called) {
	step, terms := t.call, t.state.Terms
	t.call = nil
	if step == nil {
		return
	}
	if len(step.Seats) > 1 { // the calls of a panel that a crash cut off
		for _, seat := range step.Seats {
			t.call = new(step.For(seat))
			t.endCall(e)
		}
		return
	}
	if len(step.Seats) == 1 {
		step = new(step.For(step.Seats[0]))
	}
	asked := terms.AsCalled(terms.Roles.Agent(step.Agent).Profile, step.Role()).ModelFor(step.Effort)
	record := t.record(step.Role(), step.Agent, cmp.Or(e.Outcome.Model, asked))
	if !slices.Contains(t.called, record) {
		t.called = append(t.called, record)
		record.Runs++
	}
	call := CallTotals{Calls: 1, Seconds: time.Duration(e.Took).Seconds(), CostUSD: e.Outcome.Usage.CostUSD}
	if call.CostUSD == nil || e.Outcome.Usage.Partial {
		call.UnpricedCalls = 1
	}
	switch {
	case e.Interrupted || e.Question != "":
	case e.Outcome.Failure != nil || e.Unusable != "":
		call.FailedCalls = 1
	case step.Kind == run.Implement:
		if t.author == nil {
			t.first = record
		}
		t.author = record
	}
	record.add(call)
}

func (t *tally) judge(passed bool) {
	if t.first != nil {
		t.first.FirstPass.add(passed)
		t.first = nil
	}
}

func (t *tally) finish() {
	t.endCall(run.Called{Interrupted: true})
	switch status := t.state.Status; {
	case t.author == nil:
	case t.lostRace:
		t.author.LostRaces++
	case status == run.StatusAccepted, status == run.StatusLanded, status == run.StatusRejected:
		t.author.Accepted.add(status != run.StatusRejected)
	}
}

// haltedByChange reports whether a run halted because of its change, and not because of
// the machine, a vendor or the budget.
func haltedByChange(s run.State) bool {
	if s.Fault == nil || s.Fault.Code == fault.CheckEnvironment {
		return false
	}
	regressions, _ := s.RedChecks()
	review := s.Review()
	return len(regressions) > 0 || review != nil && len(review.Blockers()) > 0 ||
		slices.Contains(
			[]fault.Code{
				fault.ChecksFailed,
				fault.NoChange,
				fault.ScopeExceeded,
				fault.ContractMutated,
				fault.SecretInCandidate,
			},
			s.Fault.Code,
		)
}
