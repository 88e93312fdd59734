package team

import (
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/team/remote"
)

// honest is what a worker records for a run that ends ready. "next" stands for the decider's own next event.
const honest = `next
run.prepared {}
next
run.checked {"tree":"base","results":[{"command":"test","result":"passed"}]}
next
run.called {"outcome":{"answer":"done"}}
run.saved {"candidate":{"tree":"candidate","files":[{"path":"a.txt"}]}}
next
run.checked {"tree":"candidate","results":[{"command":"test","result":"passed"}]}
next
run.called {"verdict":{"verdict":"pass","findings":[{"severity":"note","message":"a nit"}]}}
next`

var budget = config.Budget{MaxCalls: 2, MaxFixes: 1, MaxCostUSD: 1, MaxTime: config.Duration(time.Hour), CallTimeout: config.Duration(time.Minute)}

// foldLines has a person start a run, and a worker add one checkpoint for each line, up to the first that is refused.
func foldLines(t *testing.T, lines string) (state run.State, refusal error) {
	member := func(name string) run.Agent {
		return run.Agent{Profile: agent.Profile{Name: name, Agent: config.Agent{Vendor: name}}}
	}
	chain := &remote.Chain{}
	add := func(signer string, events []remote.Event) error {
		chain.Checkpoints = append(chain.Checkpoints, remote.Checkpoint{Signer: sign.Signed{Fingerprint: signer}, Events: events})
		visit, err := NewWorkerSession(nil, chain)
		state = visit.State()
		return err
	}
	encode := func(event run.Event) []remote.Event {
		events, err := Encode(run.Encode, event)
		if err != nil {
			t.Skip(err) // such as a sum of costs that is no longer finite
		}
		return events
	}
	if err := add("person", encode(run.Started{Run: "1", Terms: run.Terms{
		Kind: run.KindChange, Base: repo.Base{Tree: "base"}, Checks: []config.Check{{Run: "test"}}, Budget: budget,
		Roles: run.Roles{Agents: []run.Agent{member("a"), member("b")}, Implementers: []string{"a"}, Reviewers: []string{"b"}},
	}})); err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(lines, "\n") {
		kind, body, _ := strings.Cut(line, " ")
		events := []remote.Event{{Kind: kind, Body: []byte(body)}}
		if kind == "next" && state.Status == run.StatusRunning {
			events = encode(run.Next(state))
		}
		if err := add("worker", events); err != nil {
			return state, err
		}
	}
	return state, nil
}

func TestAWorkerFinishesARunButDoesNotAcceptIt(t *testing.T) {
	if state, err := foldLines(t, honest); err != nil || state.Status != run.StatusReady {
		t.Fatalf("the run is %s: %v", state.Status, err)
	}
	if _, err := foldLines(t, honest+"\n"+`run.accepted {"tree":"candidate"}`); !fault.Is(err, fault.NotPermitted) {
		t.Errorf("a worker's acceptance gave %v", err)
	}
}

func FuzzWorkersCheckpoints(f *testing.F) {
	f.Add(honest + "\n" + `run.accepted {"tree":"candidate"}`)
	f.Add(strings.Replace(honest, `"answer":"done"`, `"failure":{"kind":"quota"},"usage":{"cost_usd":-1}`, 1))
	f.Add(strings.ReplaceAll(honest, `"passed"`, `"failed","setup":true`))
	f.Add(strings.ReplaceAll(honest, `"results":[`, `"unfinished":true,"mixed":true,"results":[{},{},`))
	f.Add("next\n" + `run.resumed {"budget":{"max_calls":99}}`)
	f.Add("next\n" + `run.decided {"choice":"switch","by_policy":true}`)
	f.Add(`run.halted {"status":"ready"}`)
	f.Fuzz(func(t *testing.T, lines string) {
		state, _ := foldLines(t, lines)
		switch state.Status {
		case run.StatusAccepted, run.StatusLanded, run.StatusRejected:
			t.Errorf("a worker left the run %s", state.Status)
		case run.StatusReady:
			if why := state.Obstacle(false); why != nil {
				t.Errorf("the run is ready despite %v", why)
			}
		}
		if state.Terms.Budget != budget || state.Spend.Calls > budget.MaxCalls {
			t.Errorf("%d calls were made under %+v", state.Spend.Calls, state.Terms.Budget)
		}
		state.Flags() // a report must not panic
	})
}
