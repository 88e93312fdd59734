package run_test

import (
	"flag"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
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
// would, and often any event at all. It keeps those that the run admits.
type world struct {
	*rapid.T
	state   run.State
	history []run.Event
	// observe is told each admitted event, with the state before it.
	observe func(before run.State, event run.Event)
}

func play(t *rapid.T, observe func(w *world, before run.State, event run.Event)) *world {
	w := &world{T: t}
	w.observe = func(before run.State, event run.Event) { observe(w, before, event) }
	w.offer(run.Started{Run: "1", Terms: w.terms()})
	for range rapid.IntRange(20, 120).Draw(t, "events") {
		switch {
		case w.chance(15):
			w.offer(w.anyEvent())
		case w.state.Status != run.StatusRunning:
			w.offer(w.request())
		case w.state.Failure != nil && w.state.Pending == nil && w.chance(20): // an engine that pays no heed to the policy
			w.offer(run.Decided{Choice: run.Switch, To: new(w.state.Terms.Roles.Agent(w.state.Substitute())), ByPolicy: true})
		case w.state.Pending != nil && !w.chance(8): // otherwise the process died in the step
			w.offer(w.outcome(*w.state.Pending))
		default:
			next := run.Next(w.state)
			if !w.offer(next) {
				t.Fatalf("the run refuses its own next event %+v: %v", next, run.Admit(w.state, next))
			}
		}
	}
	return w
}

func (w *world) offer(event run.Event) bool {
	if run.Admit(w.state, event) != nil {
		return false
	}
	before := w.state
	w.state, w.history = run.Apply(w.state, event), append(w.history, event)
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

func (w *world) terms() run.Terms {
	roles := run.Roles{Implementers: []string{"a", "b"}, Reviewers: pick(w, []string{"a", "b", "c"}, []string{"a"}, []string{"b"})}
	for _, name := range []string{"a", "b", "c"} {
		profile := agent.Profile{Name: name, Agent: config.Agent{Vendor: pick(w, name, "a", agent.UnknownVendor)}}
		roles.Agents = append(roles.Agents, run.Agent{Profile: profile})
	}
	if w.chance(30) {
		roles.Planners, roles.Advisors = []string{"a", "b"}, pick(w, []string{"b", "c"}, nil)
	}
	return run.Terms{
		Kind: run.KindChange, ApprovePlan: w.chance(50),
		Failover: config.Failover{
			OnQuotaExhausted: pick(w, config.Confirm, config.Auto, config.Stop, config.Wait), OnVendorFailure: pick(w, config.Stop, config.Confirm, config.Auto),
		},
		Goal: "goal", Base: repo.Base{Commit: "commit", Tree: baseTree, Branch: "main"}, Scope: []string{"src/**"},
		Checks: pick(w, []config.Check{{Run: "make lint"}, {Run: "test"}}, nil), Roles: roles, Budget: w.budget(),
	}
}

func (w *world) candidate() *run.Candidate {
	switch tree := pick(w, trees...); tree {
	case baseTree:
		return &run.Candidate{Tree: tree}
	case outsideTree:
		return &run.Candidate{Tree: tree, Files: []repo.Change{{Path: "docs/a"}}}
	case testedTree:
		edits := run.Edits{Tests: []string{"src/a_test"}, OldTests: oldTestsTree, NewTests: newTestsTree}
		return &run.Candidate{Tree: tree, Files: []repo.Change{{Path: "src/a"}, {Path: "src/a_test"}}, Edits: edits}
	default:
		return &run.Candidate{Tree: tree, Files: []repo.Change{{Path: "src/a"}}}
	}
}

func (w *world) results() (results []check.Result) {
	for _, c := range w.state.Terms.Checks {
		result := check.Passed
		if w.chance(15) {
			result = pick(w, check.Failed, check.TimedOut, check.Skipped, check.NotStarted)
		}
		results = append(results, check.Result{Command: c.Run, Status: result})
	}
	return results
}

func (w *world) outcome(step run.Step) run.Event {
	switch step.Kind {
	case run.Prepare:
		return run.Prepared{}
	case run.Baseline, run.Check:
		if w.chance(5) {
			return run.Checked{Tree: step.Tree, Unfinished: true}
		}
		return run.Checked{Tree: step.Tree, Results: w.results(), Cached: step.Kind == run.Baseline && !step.Fresh && w.chance(50)}
	case run.OldTests, run.NewTests:
		mixed := run.Checked{Tree: step.Tree, Mixed: true, Unfinished: w.chance(5)}
		for i, c := range w.state.Terms.Checks {
			result := check.Skipped
			if slices.Contains(step.Checks, i) {
				result = pick(w, check.Passed, check.Failed, check.TimedOut)
			}
			mixed.Results = append(mixed.Results, check.Result{Command: c.Run, Status: result})
		}
		return mixed
	case run.Wait:
		return run.Waited{}
	case run.Implement:
		if _, called := w.history[len(w.history)-1].(run.Called); called {
			return run.Saved{Candidate: w.candidate()}
		}
	case run.Edit, run.Rescue:
		return run.Saved{Candidate: pick(w, w.candidate(), nil)}
	case run.Rebase:
		onto := repo.Base{Commit: "moved", Tree: "moved000", Branch: "main"}
		return run.Rebased{From: step.Tree, Onto: onto, Candidate: *w.candidate(), Conflicts: pick(w, nil, nil, []string{"src/a"}), Results: w.results()}
	}
	return w.called(step)
}

func (w *world) called(step run.Step) run.Called {
	called := run.Called{Interrupted: w.chance(5)}
	called.Outcome.Usage.CostUSD = pick(w, nil, new(0.4))
	switch {
	case w.chance(15):
		called.Outcome.Failure = &agent.Failure{Class: pick(w, agent.Quota, agent.Quota, agent.Budget, agent.RateLimit, agent.Auth, agent.Unavailable, agent.TurnLimit, agent.Timeout, agent.Other)}
		called.Outcome.Failure.ResetsAt = pick(w, time.Time{}, time.Unix(1e9, 0).UTC())
	case step.Kind == run.Implement:
	case w.chance(10):
		called.Unusable = "prose"
	case step.Kind == run.Plan:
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
func (w *world) request() run.Event {
	s := w.state
	switch {
	case s.Status == run.StatusQueued && w.chance(80):
		return run.Dequeued{}
	case s.Status == run.StatusRejected && w.chance(50):
		return run.Reinstated{}
	case w.chance(8):
		return run.Restored{Candidate: *w.candidate()}
	case w.chance(15):
		return pick[run.Event](w, run.Revised{Note: "again"}, run.Began{Step: run.Step{Kind: run.Edit, Tree: s.Candidate.Tree}})
	case s.OpenQuestion() != nil && w.chance(70):
		return run.Answered{Text: pick(w, "this", "that")}
	case len(s.Choices()) > 0 && w.chance(70):
		return w.decision(pick(w, s.Choices()...))
	case s.Landing != nil:
		return pick[run.Event](w, run.Landed{}, run.Abandoned{}, run.Pushed{})
	case s.Status == run.StatusAccepted && s.Pending != nil:
		return w.outcome(*s.Pending)
	case s.Status == run.StatusAccepted && s.Rebased != nil:
		return run.Landing{Tree: s.Rebased.Candidate.Tree, Commit: "c"}
	case s.Status == run.StatusAccepted:
		return pick[run.Event](w, run.Landing{Tree: s.Candidate.Tree, Commit: "c"}, run.Began{Step: run.Step{Kind: run.Rebase, Tree: s.Candidate.Tree}})
	case s.Status == run.StatusReady && w.chance(20): // forgetting to accept
		return run.Landing{Tree: s.Candidate.Tree, Commit: "c"}
	case s.Status == run.StatusReady, w.chance(30):
		return run.Accepted{Tree: s.Candidate.Tree, Waiver: pick(w, "", "known")}
	}
	return run.Resumed{Budget: pick(w, s.Terms.Budget, w.budget()), Agents: s.Terms.Roles.Agents}
}

func (w *world) plan() *agent.Plan { return &agent.Plan{Steps: []string{pick(w, "this", "that")}} }

func (w *world) decision(choice run.Choice) run.Decided {
	decided := run.Decided{Choice: choice, ByPolicy: w.chance(10)}
	switch choice {
	case run.Switch:
		decided.To = new(pick(w, w.state.Terms.Roles.Agents...))
	case run.EditPlan:
		decided.Plan = w.plan()
	}
	return decided
}

// anyEvent pays no heed to the state.
func (w *world) anyEvent() run.Event {
	step := run.Step{
		Kind: pick(w, run.Implement, run.Review, run.Check, run.Baseline, run.Prepare, run.Edit, run.Rescue, run.Rebase, run.Plan, run.Advise),
		Tree: pick(w, trees...), Agent: pick(w, "a", "b", "c"), WorkItem: &run.WorkItem{Reason: run.ForGoal},
	}
	return pick[run.Event](w,
		run.Began{Step: step}, w.outcome(step), run.Halted{Status: pick(w, run.StatusQueued, run.StatusStopped, run.StatusReady, run.StatusAccepted, run.StatusLanded)},
		run.Accepted{Tree: pick(w, trees...), Waiver: pick(w, "", "known")}, run.Landing{Tree: pick(w, trees...), Commit: "c"},
		w.decision(pick(w, run.Switch, run.Retry, run.Approve, run.EditPlan, run.Abort)),
		run.Landed{}, run.Pushed{}, run.PullRequestOpened{}, run.Abandoned{}, run.Revised{Note: "again"}, run.Answered{Text: pick(w, "this", "")},
		run.Resumed{Budget: w.budget(), Agents: w.state.Terms.Roles.Agents}, run.Started{}, run.Rejected{}, run.Dequeued{},
		run.Reinstated{}, run.Restored{Candidate: *w.candidate()})
}
