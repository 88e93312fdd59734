package stats

import (
	"cmp"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

// A Tally is all that a Ledger and a Trend need of one run, so it can stand in for the run's events.
// It keeps each call apart, since a sum of floats depends on the order of its terms.
type Tally struct {
	Parts   []*Part
	Charges []Charge
}

// A Part is what one agent with one model did in one role of a run.
type Part struct {
	Role             agent.Role
	Agent, Model     string
	Calls            []Call
	Fixes, Revisions int
	// Judged means that it made the run's first attempt, and that Passed says how that went.
	Judged, Passed bool
	// Decided means that the person accepted or rejected its work, and that Accepted says which.
	Decided, Accepted bool
	LostRace          bool
}

// A Call is one call of a Part.
type Call struct {
	Took   time.Duration
	Cost   Cost
	Failed bool
}

// A Charge is the cost of a call, and when the call ended.
type Charge struct {
	UnixSeconds int64
	Cost        Cost
}

// A Cost is what is known of a call's price.
type Cost struct {
	USD float64
	// Known means that USD was reported, and Whole that it leaves nothing out.
	Known, Whole bool
}

func costOf(usage agent.Usage) Cost {
	if usage.CostUSD == nil {
		return Cost{}
	}
	return Cost{USD: *usage.CostUSD, Known: true, Whole: !usage.Partial}
}

// Count tallies one run, whose events replay hands to visit in order.
func Count(replay func(visit func(time.Time, run.Event, run.State)) error) (Tally, error) {
	var c counter
	if err := replay(c.visit); err != nil {
		return Tally{}, err
	}
	c.finish()
	return c.Tally, nil
}

// A counter makes a Tally of one run's events.
type counter struct {
	Tally
	state run.State // before the event
	call  *run.Step // begun and not ended
	// author is the last implementer to finish a call, and first the earliest, until its attempt is judged.
	author, first *Part
	lostRace      bool
}

func (t *counter) part(role agent.Role, name, model string) *Part {
	for _, part := range t.Parts {
		if part.Role == role && part.Agent == name && part.Model == model {
			return part
		}
	}
	part := &Part{Role: role, Agent: name, Model: model}
	t.Parts = append(t.Parts, part)
	return part
}

func (t *counter) visit(at time.Time, event run.Event, after run.State) {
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
		t.Charges = append(t.Charges, Charge{UnixSeconds: at.Unix(), Cost: costOf(e.Outcome.Usage)})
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
func (t *counter) endCall(e run.Called) {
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
	part := t.part(step.Role(), step.Agent, cmp.Or(e.Outcome.Model, asked))
	call := Call{Took: time.Duration(e.Took), Cost: costOf(e.Outcome.Usage)}
	switch {
	case e.Interrupted || e.Question != "":
	case e.Outcome.Failure != nil || e.Unusable != "":
		call.Failed = true
	case step.Kind == run.Implement:
		if t.author == nil {
			t.first = part
		}
		t.author = part
	}
	part.Calls = append(part.Calls, call)
}

func (t *counter) judge(passed bool) {
	if t.first != nil {
		t.first.Judged, t.first.Passed = true, passed
		t.first = nil
	}
}

func (t *counter) finish() {
	t.endCall(run.Called{Interrupted: true})
	switch status := t.state.Status; {
	case t.author == nil:
	case t.lostRace:
		t.author.LostRace = true
	case status == run.StatusAccepted, status == run.StatusLanded, status == run.StatusRejected:
		t.author.Decided, t.author.Accepted = true, status != run.StatusRejected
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
