package loop_test

import (
	"flag"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/loop"
	"github.com/landrail/landrail/internal/workspace"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line, parsed later, overrides these
	_ = flag.Set("rapid.checks", "400")
	os.Exit(m.Run())
}

// The trees of a world. There are few, so that a run often returns to one.
const (
	baseTree    = "base0000"
	outsideTree = "outside0" // changes a file outside the scope
	testedTree  = "tested00" // changes code and tests

	oldTestsTree = "tree1111" // its code alone is another candidate
	newTestsTree = "newtests"
)

var trees = []string{testedTree, oldTestsTree, "tree2222", baseTree, outsideTree}

// A world throws events at one run: mostly what a real engine and a real person
// would, and often any event at all. It keeps those that the loop admits.
type world struct {
	*rapid.T
	state   loop.State
	history []loop.Event
	// observe is told each admitted event, with the state before it.
	observe func(before loop.State, event loop.Event)
}

func play(t *rapid.T, observe func(w *world, before loop.State, event loop.Event)) *world {
	w := &world{T: t}
	w.observe = func(before loop.State, event loop.Event) { observe(w, before, event) }
	w.offer(loop.Started{Run: "1", Terms: w.terms()})
	for range rapid.IntRange(20, 120).Draw(t, "events") {
		switch {
		case w.chance(15):
			w.offer(w.anyEvent())
		case w.state.Status != loop.StatusRunning:
			w.offer(w.request())
		case w.state.Failure != nil && w.state.Pending == nil && w.chance(20): // an engine that pays no heed to the policy
			w.offer(loop.Decided{Choice: loop.Switch, To: new(w.state.Terms.Cast.Member(w.state.Substitute())), ByPolicy: true})
		case w.state.Pending != nil && !w.chance(8): // otherwise the process died in the step
			w.offer(w.outcome(*w.state.Pending))
		default:
			next := loop.Next(w.state)
			if !w.offer(next) {
				t.Fatalf("the loop refuses its own next event %+v: %v", next, loop.Admit(w.state, next))
			}
		}
	}
	return w
}

func (w *world) offer(event loop.Event) bool {
	if loop.Admit(w.state, event) != nil {
		return false
	}
	before := w.state
	w.state, w.history = loop.Apply(w.state, event), append(w.history, event)
	w.observe(before, event)
	return true
}

func (w *world) chance(percent int) bool {
	// rapid favours the ends of a range, which a remainder evens out.
	return (rapid.Uint32().Draw(w.T, "chance")+50)*2654435761>>8%100 < uint32(percent)
}

func pick[T any](w *world, choices ...T) T { return rapid.SampledFrom(choices).Draw(w.T, "choice") }

func (w *world) budget() config.Budget {
	return config.Budget{
		MaxCalls: pick(w, 8, 1, 2, 3, 20), MaxFixes: pick(w, 2, 0, 1), MaxCostUSD: pick(w, 10.0, 1),
		MaxTime: config.Duration(time.Hour), CallTimeout: config.Duration(time.Minute),
	}
}

func (w *world) terms() loop.Terms {
	cast := loop.Cast{Implementers: []string{"a", "b"}, Reviewers: pick(w, []string{"a", "b", "c"}, []string{"a"}, []string{"b"})}
	for _, name := range []string{"a", "b", "c"} {
		profile := agent.Profile{Name: name, Agent: config.Agent{Vendor: pick(w, name, "a", agent.UnknownVendor)}}
		cast.Members = append(cast.Members, loop.Member{Profile: profile})
	}
	if w.chance(30) {
		cast.Planners, cast.Advisors = []string{"a", "b"}, pick(w, []string{"b", "c"}, nil)
	}
	return loop.Terms{
		Kind: loop.KindChange, ApprovePlan: w.chance(50),
		Failover: config.Failover{
			OnQuotaExhausted: pick(w, config.Confirm, config.Auto, config.Stop, config.Wait), OnVendorFailure: pick(w, config.Stop, config.Confirm, config.Auto),
		},
		Goal: "goal", Base: workspace.Base{Commit: "commit", Tree: baseTree, Branch: "main"}, Scope: []string{"src/**"},
		Checks: pick(w, []config.Check{{Run: "make lint"}, {Run: "test"}}, nil), Cast: cast, Budget: w.budget(),
	}
}

func (w *world) candidate() *loop.Candidate {
	switch tree := pick(w, trees...); tree {
	case baseTree:
		return &loop.Candidate{Tree: tree}
	case outsideTree:
		return &loop.Candidate{Tree: tree, Files: []workspace.Change{{Path: "docs/a"}}}
	case testedTree:
		edits := loop.Edits{Tests: []string{"src/a_test"}, OldTests: oldTestsTree, NewTests: newTestsTree}
		return &loop.Candidate{Tree: tree, Files: []workspace.Change{{Path: "src/a"}, {Path: "src/a_test"}}, Edits: edits}
	default:
		return &loop.Candidate{Tree: tree, Files: []workspace.Change{{Path: "src/a"}}}
	}
}

func (w *world) results() (results []loop.CheckResult) {
	for _, check := range w.state.Terms.Checks {
		result := loop.Passed
		if w.chance(15) {
			result = pick(w, loop.Failed, loop.TimedOut, loop.Skipped, loop.NotStarted)
		}
		results = append(results, loop.CheckResult{Command: check.Run, Result: result})
	}
	return results
}

func (w *world) outcome(step loop.Step) loop.Event {
	switch step.Kind {
	case loop.Prepare:
		return loop.Prepared{}
	case loop.Baseline, loop.Check:
		if w.chance(5) {
			return loop.Checked{Tree: step.Tree, Unfinished: true}
		}
		return loop.Checked{Tree: step.Tree, Results: w.results(), Cached: step.Kind == loop.Baseline && !step.Fresh && w.chance(50)}
	case loop.OldTests, loop.NewTests:
		mixed := loop.Checked{Tree: step.Tree, Mixed: true, Unfinished: w.chance(5)}
		for i, check := range w.state.Terms.Checks {
			result := loop.Skipped
			if slices.Contains(step.Checks, i) {
				result = pick(w, loop.Passed, loop.Failed, loop.TimedOut)
			}
			mixed.Results = append(mixed.Results, loop.CheckResult{Command: check.Run, Result: result})
		}
		return mixed
	case loop.Wait:
		return loop.Waited{}
	case loop.Implement:
		if _, called := w.history[len(w.history)-1].(loop.Called); called {
			return loop.Saved{Candidate: w.candidate()}
		}
	case loop.Edit, loop.Rescue:
		return loop.Saved{Candidate: pick(w, w.candidate(), nil)}
	case loop.Rebase:
		onto := workspace.Base{Commit: "moved", Tree: "moved000", Branch: "main"}
		return loop.Rebased{From: step.Tree, Onto: onto, Candidate: *w.candidate(), Conflicts: pick(w, nil, nil, []string{"src/a"}), Results: w.results()}
	}
	return w.called(step)
}

func (w *world) called(step loop.Step) loop.Called {
	called := loop.Called{Interrupted: w.chance(5)}
	called.Outcome.Usage.CostUSD = pick(w, nil, new(0.4))
	switch {
	case w.chance(15):
		called.Outcome.Failure = &agent.Failure{Class: pick(w, agent.Quota, agent.Quota, agent.Budget, agent.RateLimit, agent.Auth, agent.Unavailable, agent.TurnLimit, agent.Timeout, agent.Other)}
		called.Outcome.Failure.ResetsAt = pick(w, time.Time{}, time.Unix(1e9, 0).UTC())
	case step.Kind == loop.Implement:
	case w.chance(10):
		called.Unusable = "prose"
	case step.Kind == loop.Plan:
		called.Plan = w.plan()
	case w.chance(25):
		called.Verdict = &agent.Verdict{Verdict: agent.Fail, Findings: []agent.Finding{{Severity: agent.Blocker, Message: "wrong"}}}
	default:
		called.Verdict = &agent.Verdict{Verdict: agent.Pass}
	}
	if w.chance(12) && (w.state.MayAsk() || w.chance(20)) {
		called.Question = "which?"
	}
	return called
}

// request is what a person would likely do with a run that has halted.
func (w *world) request() loop.Event {
	s := w.state
	switch {
	case s.Status == loop.StatusQueued && w.chance(80):
		return loop.Dequeued{}
	case s.Status == loop.StatusRejected && w.chance(50):
		return loop.Reinstated{}
	case w.chance(8):
		return loop.Restored{Candidate: *w.candidate()}
	case w.chance(15):
		return pick[loop.Event](w, loop.Revised{Note: "again"}, loop.Began{Step: loop.Step{Kind: loop.Edit, Tree: s.Candidate.Tree}})
	case s.OpenQuestion() != nil && w.chance(70):
		return loop.Answered{Text: pick(w, "this", "that")}
	case len(s.Choices()) > 0 && w.chance(70):
		return w.decision(pick(w, s.Choices()...))
	case s.Landing != nil:
		return pick[loop.Event](w, loop.Landed{}, loop.Abandoned{}, loop.Pushed{})
	case s.Status == loop.StatusAccepted && s.Pending != nil:
		return w.outcome(*s.Pending)
	case s.Status == loop.StatusAccepted && s.Rebased != nil:
		return loop.Landing{Tree: s.Rebased.Candidate.Tree, Commit: "c"}
	case s.Status == loop.StatusAccepted:
		return pick[loop.Event](w, loop.Landing{Tree: s.Candidate.Tree, Commit: "c"}, loop.Began{Step: loop.Step{Kind: loop.Rebase, Tree: s.Candidate.Tree}})
	case s.Status == loop.StatusReady && w.chance(20): // forgetting to accept
		return loop.Landing{Tree: s.Candidate.Tree, Commit: "c"}
	case s.Status == loop.StatusReady, w.chance(30):
		return loop.Accepted{Tree: s.Candidate.Tree, Waiver: pick(w, "", "known")}
	}
	return loop.Resumed{Budget: pick(w, s.Terms.Budget, w.budget()), Members: s.Terms.Cast.Members}
}

func (w *world) plan() *agent.Plan { return &agent.Plan{Steps: []string{pick(w, "this", "that")}} }

func (w *world) decision(choice loop.Choice) loop.Decided {
	decided := loop.Decided{Choice: choice, ByPolicy: w.chance(10)}
	switch choice {
	case loop.Switch:
		decided.To = new(pick(w, w.state.Terms.Cast.Members...))
	case loop.EditPlan:
		decided.Plan = w.plan()
	}
	return decided
}

// anyEvent pays no heed to the state.
func (w *world) anyEvent() loop.Event {
	step := loop.Step{
		Kind: pick(w, loop.Implement, loop.Review, loop.Check, loop.Baseline, loop.Prepare, loop.Edit, loop.Rescue, loop.Rebase, loop.Plan, loop.Advise),
		Tree: pick(w, trees...), Agent: pick(w, "a", "b", "c"), Task: &loop.Task{Reason: loop.ForGoal},
	}
	return pick[loop.Event](w,
		loop.Began{Step: step}, w.outcome(step), loop.Halted{Status: pick(w, loop.StatusQueued, loop.StatusStopped, loop.StatusReady, loop.StatusAccepted, loop.StatusLanded)},
		loop.Accepted{Tree: pick(w, trees...), Waiver: pick(w, "", "known")}, loop.Landing{Tree: pick(w, trees...), Commit: "c"},
		w.decision(pick(w, loop.Switch, loop.Retry, loop.Approve, loop.EditPlan, loop.Abort)),
		loop.Landed{}, loop.Pushed{}, loop.Proposed{}, loop.Abandoned{}, loop.Revised{Note: "again"}, loop.Answered{Text: pick(w, "this", "")},
		loop.Resumed{Budget: w.budget(), Members: w.state.Terms.Cast.Members}, loop.Started{}, loop.Rejected{}, loop.Dequeued{},
		loop.Reinstated{}, loop.Restored{Candidate: *w.candidate()})
}
