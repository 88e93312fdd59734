package step

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/mail"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/testenv"
)

const testSecret = "fake-secret-0123456789"

// A fakeSandbox starts nothing. It prints output, and exits with status or waits for its context to end.
type fakeSandbox struct {
	output string
	status int
	hangs  bool
	specs  []sandbox.Spec
}

func (*fakeSandbox) Name() string { return "fake" }

func (f *fakeSandbox) Run(ctx context.Context, spec sandbox.Spec) (int, error) {
	f.specs = append(f.specs, spec)
	if f.hangs {
		<-ctx.Done()
		return 0, ctx.Err()
	}
	_, err := io.WriteString(spec.Stdout, f.output)
	return f.status, err
}

// A fakeOperator gives one answer to every question, and keeps what it is sent.
type fakeOperator struct {
	WorkerOperator
	answer string
	asked  []journal.Question
	sent   []mail.Message
}

func (*fakeOperator) TakesNotes() bool { return true }

func (f *fakeOperator) Send(_ context.Context, message mail.Message) error {
	f.sent = append(f.sent, message)
	return nil
}

func (f *fakeOperator) Ask(_ context.Context, q journal.Question, _ func(journal.Question)) (journal.Question, error) {
	q.Answer = f.answer
	f.asked = append(f.asked, q)
	return q, nil
}

func (f *fakeOperator) Questions(context.Context, string) ([]journal.Question, error) {
	return f.asked, nil
}

// newPerformer fills in scratch folders, and a redactor that knows testSecret.
func newPerformer(t *testing.T, deps Deps) *Performer {
	t.Helper()
	dir := t.TempDir()
	deps.Env, deps.Logs = testenv.Env(t), t.TempDir()
	deps.Paths = config.Paths{Config: dir + "/config", State: dir + "/state", Cache: dir + "/cache"}
	deps.Redactor = redact.New(testSecret)
	deps.Secrets = deps.Redactor
	p := New(deps)
	t.Cleanup(func() { noError(t, p.Close()) })
	return p
}

// newRepo makes a repository with one commit of a.txt, and returns it with the terms of a run there.
func newRepo(t *testing.T) (*workspace.Repo, run.Terms) {
	t.Helper()
	testenv.Program(t, "git")
	root, err := filepath.EvalSymlinks(t.TempDir())
	noError(t, err)
	env := testenv.Env(t)
	noError(t, os.WriteFile(filepath.Join(root, "a.txt"), []byte("a\n"), 0o644))
	const script = "git init -q; git add .; git -c user.name=t -c user.email=t@example.com commit -qm base"
	_, err = proc.Output(t.Context(), proc.Command{Args: []string{"sh", "-ec", script}, Dir: root, Env: env})
	noError(t, err)
	private, err := workspace.Open(t.Context(), env, root, t.TempDir())
	noError(t, err)
	terms := run.Terms{Kind: run.KindChange, Root: root}
	terms.Base, err = private.Head(t.Context())
	noError(t, err)
	_, err = private.Import(t.Context(), terms.Base, terms.View)
	noError(t, err)
	return private, terms
}

// pending returns the state of run 1 with a step on the base under way.
func pending(kind run.StepKind, terms run.Terms) run.State {
	var state run.State
	state.Run, state.Terms = "1", terms
	state.Pending = &run.Step{Kind: kind, Agent: "a", Tree: terms.Base.Tree, Timeout: config.Duration(time.Minute)}
	return state
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
