package step

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/agent/tools"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

func callTool(t *testing.T, offered []tools.Tool, name, text string) error {
	t.Helper()
	i := slices.IndexFunc(offered, func(tool tools.Tool) bool { return tool.Name == name })
	if i < 0 {
		t.Fatalf("the tool %s is not offered", name)
	}
	arguments, _ := json.Marshal(map[string]string{"text": text})
	_, err := offered[i].Call(t.Context(), arguments)
	return err
}

func TestAnAgentsNoteIsRedactedBeforeItIsSent(t *testing.T) {
	operator := &fakeOperator{}
	offered := newPerformer(t, Deps{Operator: operator}).mailTools(pending(run.Review, run.Terms{}), new(string))
	noError(t, callTool(t, offered, "send_mail", "found "+testSecret))
	if len(operator.sent) != 1 || strings.Contains(operator.sent[0].Text, testSecret) {
		t.Errorf("sent %+v, want one note without the secret", operator.sent)
	}
}

func TestAWorkerOffersOnlyOneQuestion(t *testing.T) {
	var question string
	offered := newPerformer(t, Deps{Operator: WorkerOperator{}}).mailTools(pending(run.Implement, run.Terms{}), &question)
	if len(offered) != 1 {
		t.Fatalf("got %d tools, want only ask_operator", len(offered))
	}
	noError(t, callTool(t, offered, "ask_operator", "Which one?"))
	if err := callTool(t, offered, "ask_operator", "And this?"); err == nil || question != "Which one?" {
		t.Errorf("got the question %q and the error %v, want the first to stand and the second refused", question, err)
	}
}

func TestSetupOfAnotherProgramsRunNeedsApprovalOnce(t *testing.T) {
	state := pending(run.Baseline, run.Terms{Root: t.TempDir(), Caller: "mcp"})
	operator := &fakeOperator{answer: Deny}
	p := newPerformer(t, Deps{Operator: operator})
	if err := p.awaitSetupApproval(t.Context(), state, []string{"npm ci"}); !fault.Is(err, fault.NotPermitted) {
		t.Fatalf("got %v after a denial, want not_permitted", err)
	}
	operator.answer = Allow
	for _, command := range []string{"npm ci", "npm ci", "npm install"} {
		noError(t, p.awaitSetupApproval(t.Context(), state, []string{command}))
	}
	if len(operator.asked) != 3 {
		t.Errorf("asked %d times, want once for the denial and once for each command", len(operator.asked))
	}

	worker := newPerformer(t, Deps{Operator: WorkerOperator{}})
	if err := worker.awaitSetupApproval(t.Context(), state, []string{"npm ci"}); !fault.Is(err, fault.NotPermitted) {
		t.Errorf("got %v on a worker, want not_permitted", err)
	}
}

func TestARunAsksAboutAHostOnce(t *testing.T) {
	operator := &fakeOperator{answer: Allow}
	p := newPerformer(t, Deps{Operator: operator})
	for range 2 { // The second call reads the answer that the first got.
		keeper := p.newGatekeeper(t.Context(), pending(run.Implement, run.Terms{}), io.Discard)
		if !keeper.reach(t.Context(), "example.com") {
			t.Error("an allowed host was denied")
		}
		if keeper.reach(t.Context(), testSecret+".example.com") {
			t.Error("a host whose name holds a secret was allowed")
		}
		keeper.end()
	}
	if len(operator.asked) != 1 {
		t.Errorf("asked %+v, want one question", operator.asked)
	}
}
